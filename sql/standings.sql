-- name: changed_games
-- Each game between people whose summary has changed, and whether the league has it now.
-- The OFFSET keeps the planner to the index on `changed`, so that the cost does not grow with the app's games.
SELECT s.game::text, s.created, s.version,
       s.status IN ('finished', 'abandoned') AND NOT s.voided
       AND (%(game)s::text IS NULL OR s.kind = %(game)s AND (%(title)s::text IS NOT NULL OR s.result ->> 'title' IS NULL))
       AND (%(tags)s::text[] = '{}' OR g.tags && %(tags)s::text[]) AND g.tags @> %(every_tag)s::text[]
       AND (%(since)s::timestamptz IS NULL OR s.dated_at >= %(since)s::timestamptz)
       AND (%(before)s::timestamptz IS NULL OR s.dated_at < %(before)s::timestamptz)
FROM (SELECT * FROM summaries WHERE changed > %(after)s OFFSET 0) s JOIN games g ON g.id = s.game
WHERE NOT s.simulated AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
LIMIT %(limit)s;

-- name: count_not_installed
-- The games that standings would count, but for being none of these kinds.
SELECT count(*)
FROM summaries s JOIN games g ON g.id = s.game
WHERE s.kind <> ALL (%(kinds)s::text[]) AND s.result ->> 'title' IS NULL
  AND s.status = 'finished' AND NOT s.simulated AND NOT s.voided
  AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
  AND (%(tags)s::text[] = '{}' OR g.tags && %(tags)s::text[]) AND g.tags @> %(every_tag)s::text[]
  AND (%(since)s::timestamptz IS NULL OR s.dated_at >= %(since)s::timestamptz)
  AND (%(before)s::timestamptz IS NULL OR s.dated_at < %(before)s::timestamptz);

-- name: count_unreadable
SELECT count(*) FROM lake_games l JOIN summaries s USING (game)
WHERE lake = %(lake)s AND segment IS NULL AND kind = ANY (%(kinds)s::text[])
  AND (%(app)s::uuid IS NULL OR app = %(app)s::uuid);

-- name: has_changed
-- The log's last position, and whether the app's games between people, or its players, have changed after a given one.
SELECT greatest(0, (SELECT max(changed) FROM summaries), (SELECT max(position) FROM changes)),
       %(after)s::bigint IS NULL
       OR EXISTS (SELECT FROM (SELECT app, simulated FROM summaries WHERE changed > %(after)s OFFSET 0) s
                  WHERE app = %(app)s::uuid AND NOT simulated)
       OR EXISTS (SELECT FROM changes WHERE app = %(app)s::uuid AND position > %(after)s);

-- name: log_head
SELECT now(), coalesce(max(changed), 0), (SELECT coalesce(max(skipped_to), 0) FROM position_gaps) FROM summaries;

-- name: near_tags
WITH tagged AS (
    SELECT tag, g.id, g.tags
    FROM (SELECT game FROM summaries WHERE app = %(app)s::uuid AND NOT simulated AND NOT voided
          ORDER BY created DESC LIMIT %(games)s) latest
    JOIN games g ON g.id = latest.game CROSS JOIN unnest(g.tags) tag
), near AS (
    SELECT DISTINCT tag, meant
    FROM (SELECT DISTINCT tag FROM tagged) known,
         unnest(regexp_split_to_array(tag, '[#,]')) part,
         unnest(%(any_of)s::text[] || %(all_of)s::text[]) meant
    WHERE nullif(regexp_replace(lower(part), '[[:punct:]\s]+', '', 'g'), '') = regexp_replace(lower(meant), '[[:punct:]\s]+', '', 'g')
)
SELECT tag, meant, string_agg(id::text, ',')
FROM tagged JOIN near USING (tag)
WHERE meant <> ALL (tags) AND (meant = ANY (%(all_of)s::text[]) OR NOT tags && %(any_of)s::text[])
GROUP BY tag, meant ORDER BY count(*) DESC, tag
LIMIT %(limit)s;

-- name: replace_tag
-- Each summary takes a new position, so that the lake reads its game again.
WITH locked AS MATERIALIZED (SELECT take_append_lock()),
tagged AS (
    UPDATE games SET tags = ARRAY(
        SELECT tag FROM unnest(array_remove(tags, %(tag)s::text) || %(tags)s::text[]) WITH ORDINALITY given (tag, place)
        GROUP BY tag ORDER BY min(place)
    )
    FROM locked WHERE id = ANY (%(games)s::uuid[]) AND %(tag)s::text = ANY (tags)
        AND cardinality(tags) - 1 + cardinality(%(tags)s::text[]) <= 20  -- as many as a record can hold
    RETURNING id
)
UPDATE summaries SET changed = nextval('positions') FROM tagged WHERE game = tagged.id;
