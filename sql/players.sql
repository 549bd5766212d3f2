-- name: describe
SELECT p.external_id, p.name, played.games, played.last,
       (SELECT coalesce(json_agg(json_build_array(external_id, name) ORDER BY external_id), '[]')
        FROM players WHERE id = ANY (player_family(p.id)) AND id <> p.id)
FROM unnest(%(players)s::uuid[]) WITH ORDINALITY wanted (id, number) JOIN players p USING (id)
CROSS JOIN LATERAL (
    SELECT count(*) AS games, max(s.dated_at) AS last
    FROM seats JOIN summaries s USING (game) WHERE seats.player = p.id AND NOT s.voided
) played
ORDER BY wanted.number;

-- name: find
SELECT p.id::text, p.merged_into IS NOT NULL, survivor.id::text, survivor.external_id
FROM players p JOIN players survivor ON survivor.id = surviving_player(p.id)
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s;

-- name: list
-- By name. A merged player is found by any of their names, and listed once.
SELECT p.id::text FROM players p
WHERE p.app = %(app)s::uuid AND p.merged_into IS NULL
  AND (%(name)s::text IS NULL OR (lower(p.name), p.external_id) > (lower(%(name)s::text), %(id)s::text))
  AND (%(q)s::text IS NULL OR p.id IN (
      SELECT surviving_player(id) FROM players
      WHERE app = %(app)s::uuid AND (name ~ %(q)s::text OR external_id = %(whole_id)s::text)
  ))
ORDER BY lower(p.name), p.external_id
LIMIT %(limit)s;

-- name: merge
-- `into` is null to take a merge back. Follow it with `reseat`.
UPDATE players SET merged_into = %(into)s::uuid WHERE id = %(player)s::uuid;

-- name: named
-- The players whom these typed names or ids may mean, each with whom they count for. The caller compares exactly.
SELECT p.external_id, p.name, surviving_player(p.id)::text FROM players p
WHERE p.app = %(app)s::uuid AND (
    p.external_id = ANY (%(ids)s::text[])
    OR name_key(p.name) = ANY (ARRAY(SELECT name_key(given) FROM unnest(%(names)s::text[]) given))
)
ORDER BY p.merged_into IS NOT NULL, p.external_id;

-- name: names
SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[]) ORDER BY name, external_id;

-- name: neighbours
-- The players among whom doubles of these are looked for: all of a small app's, and those nearest by name in a large one.
(SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND merged_into IS NULL
   AND name_key(name) = ANY (ARRAY(SELECT name_key(given) FROM unnest(%(names)s::text[]) given)) LIMIT %(each_way)s)
UNION
(SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND merged_into IS NULL
   AND lower(name) >= lower((%(names)s::text[])[1]) ORDER BY lower(name) LIMIT %(each_way)s)
UNION
(SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND merged_into IS NULL
   AND lower(name) < lower((%(names)s::text[])[1]) ORDER BY lower(name) DESC LIMIT %(each_way)s);

-- name: recent_games
-- A player's latest games, by the date on which they were played, with their own seat and everyone's names.
SELECT s.game::text, s.kind, s.status, s.simulated, s.dated_at, seats.seat, s.scores, s.winners, s.result,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = s.game AND version = 1)
FROM players p JOIN seats ON seats.player = p.id JOIN summaries s USING (game)
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s AND NOT s.voided
ORDER BY s.dated_at DESC, s.created DESC
LIMIT %(limit)s;

-- name: recent_names
-- The names of those who sat in the app's latest games.
SELECT DISTINCT p.name
FROM (SELECT game FROM summaries WHERE app = %(app)s::uuid AND NOT simulated ORDER BY created DESC LIMIT %(games)s) latest
JOIN seats USING (game) JOIN players p ON p.id = seats.player
ORDER BY p.name;

-- name: rename
WITH locked AS MATERIALIZED (SELECT take_append_lock())
UPDATE players SET name = %(name)s::text, former_names = array_remove(former_names || name, %(name)s::text)
FROM locked WHERE id = %(player)s::uuid;

-- name: reseat
-- Run under the append lock. Gives the seats that were entered for this player's family to whom they now count for.
-- As in `put_game`, nobody gets two seats of one game.
-- Each summary takes a new position, so that the lake reads the game again.
WITH family AS MATERIALIZED (
    SELECT player_family(%(player)s::uuid) AS ids, surviving_player(%(player)s::uuid) AS survivor,
           player_family(surviving_player(%(player)s::uuid)) AS survivors_ids
), moved AS (
    UPDATE seats SET player = survivor, entered_as = nullif(coalesce(entered_as, player), survivor)
    FROM family
    WHERE (entered_as = ANY (ids) OR player = ANY (ids)) AND player <> survivor
      AND NOT EXISTS (
          SELECT FROM seats other
          WHERE other.game = seats.game AND other.seat <> seats.seat
            AND coalesce(other.entered_as, other.player) = ANY (survivors_ids)
      )
    RETURNING game
)
UPDATE summaries SET changed = nextval('positions') WHERE game IN (SELECT game FROM moved);

-- name: shared_games
-- Of these pairs of players, those that have sat at one table, each with such a game.
SELECT pair.one, pair.other, shared.game::text
FROM unnest(%(ones)s::text[], %(others)s::text[]) pair (one, other)
JOIN players a ON (a.app, a.external_id) = (%(app)s::uuid, pair.one)
JOIN players b ON (b.app, b.external_id) = (%(app)s::uuid, pair.other)
CROSS JOIN LATERAL (
    SELECT game FROM seats one JOIN seats other USING (game) WHERE one.player = a.id AND other.player = b.id LIMIT 1
) shared;

-- name: by_ids
SELECT id::text, external_id, name FROM players WHERE id = ANY(%s::uuid[]);

-- name: survivors
SELECT DISTINCT surviving_player(id)::text FROM players
WHERE (external_id = ANY(%(given)s) OR id::text = ANY(%(given)s))
AND (%(app)s::uuid IS NULL OR app = %(app)s::uuid);
