-- name: add_earlier_awaited
INSERT INTO earlier_awaited (game, version, status, to_act)
SELECT %(game)s::uuid, a.version, a.awaited ->> 0, translate(a.awaited ->> 1, '[]', '{}')::smallint[]
FROM json_array_elements(%(awaited)s::json) WITH ORDINALITY a (awaited, version)
ON CONFLICT DO NOTHING;

-- name: earlier_awaited
SELECT version, status, to_act FROM earlier_awaited
WHERE game = %(game)s::uuid AND version = ANY (%(versions)s::integer[]);

-- name: events
-- The list comes as text, which costs the server less than an array does.
SELECT position, game::text, version, body, status, to_act FROM events
WHERE position = ANY (string_to_array(%(positions)s, ',')::bigint[]) ORDER BY position;

-- name: games
-- What it takes to word a game's events, without loading the game.
SELECT g.id::text, g.app::text, g.card_set,
       (SELECT body FROM events WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(field, text) FROM texts WHERE game = g.id AND version = 1),
       (SELECT max(version) FROM events WHERE game = g.id),
       coalesce((SELECT status FROM summaries WHERE game = g.id), 'playing')
FROM games g WHERE g.id = ANY (%(games)s::uuid[]);

-- name: names
-- The names in each of these games. They are read each time, as another server may have erased one.
SELECT game::text, (
    SELECT json_object_agg(field, text) FROM texts t WHERE t.game = asked.game AND version = 1 AND starts_with(field, 'name:')
)
FROM unnest(string_to_array(%(games)s, ',')::uuid[]) asked (game);

-- name: of_all
SELECT position FROM events WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s;

-- name: of_app
-- `app` is compared as a range, so that the planner cannot walk the whole log in order of position instead.
SELECT position FROM (
    (SELECT position FROM earlier_events
     WHERE app = %(app)s::uuid AND position > %(after)s::bigint ORDER BY position LIMIT %(limit)s)
    UNION ALL
    (SELECT position FROM events
     WHERE (app, position) > (%(app)s::uuid, %(after)s::bigint) AND app <= %(app)s::uuid
     ORDER BY app, position LIMIT %(limit)s)
) both_parts
ORDER BY position LIMIT %(limit)s;

-- name: of_player
-- It reads a summary for each of the player's games, and events only of those that can have some on this page.
WITH mine AS MATERIALIZED (
    SELECT s.game, s.created FROM seats JOIN summaries s USING (game)
    WHERE seats.player = %(player)s::uuid
      AND (s.status IN ('playing', 'paused') OR s.changed > %(after)s::bigint)  -- past the end, every event changes it
), unread AS (
    SELECT game, (
        SELECT version FROM events e WHERE e.game = mine.game AND e.position + 0 <= %(after)s::bigint
        ORDER BY version DESC LIMIT 1
    ) AS read_to
    FROM mine WHERE created <= %(after)s::bigint
    UNION ALL
    (SELECT game, 0 FROM mine WHERE created > %(after)s::bigint ORDER BY created LIMIT %(limit)s)
)
SELECT e.position
FROM unread, LATERAL (
    SELECT position FROM events WHERE game = unread.game AND version > unread.read_to ORDER BY version LIMIT %(limit)s
) e
ORDER BY e.position LIMIT %(limit)s;

-- name: tail
-- The newest events that a stream may want, with their games' players. The last row says how far it has read.
-- A gap is a row with no app.
WITH new AS MATERIALIZED (
    SELECT position, game, coalesce(app, (SELECT app FROM games WHERE id = game)) AS app
    FROM events WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s
)
SELECT position, app::text,
       CASE WHEN app = ANY (%(players_apps)s::uuid[])
            THEN ARRAY(SELECT player::text FROM seats WHERE game = new.game AND player IS NOT NULL) END
FROM new
WHERE %(all)s OR app = ANY (%(apps)s::uuid[]) OR position = (SELECT max(position) FROM new)
UNION ALL
SELECT skipped_to, NULL, NULL FROM position_gaps
WHERE skipped_to > %(after)s::bigint AND skipped_to <= coalesce((SELECT max(position) FROM new), skipped_to)
ORDER BY position;

-- name: find_cursor
-- Where the log was cut, if the position is of a lost history; and whether the log has come that far.
SELECT (SELECT min(last_kept) FROM position_gaps WHERE last_kept < %(after)s::bigint AND %(after)s::bigint <= skipped_to),
       %(after)s::bigint <= greatest(0, (SELECT max(position) FROM events), (SELECT max(last_kept) FROM position_gaps));
