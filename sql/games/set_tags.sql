-- The summary takes a new position, so that the lake reads the game again.
WITH locked AS MATERIALIZED (SELECT take_append_lock()),
tagged AS (UPDATE games SET tags = %(tags)s::text[] FROM locked WHERE id = %(game)s::uuid RETURNING id)
UPDATE summaries SET changed = nextval('positions') FROM tagged WHERE game = tagged.id
