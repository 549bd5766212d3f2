-- name: add_earlier_awaited
INSERT INTO earlier_awaited (game, version, status, to_act, progress)
SELECT %(game)s::uuid, a.version, a.awaited ->> 0, translate(a.awaited ->> 1, '[]', '{}')::smallint[],
       a.awaited ->> 2
FROM json_array_elements(%(awaited)s::json) WITH ORDINALITY a (awaited, version)
ON CONFLICT (game, version) DO UPDATE SET progress = excluded.progress WHERE earlier_awaited.progress IS NULL;

-- name: earlier_awaited
SELECT version, status, to_act, progress FROM earlier_awaited
WHERE game = %(game)s::uuid AND version = ANY (%(versions)s::integer[]) AND progress IS NOT NULL;

-- name: imported_to
-- The last version that came with an import, a simulation or a result, or else 0. Such events are stored by one
-- statement, so from the second on their positions run without a gap. The summary takes the next.
SELECT coalesce((
    SELECT (
        SELECT coalesce(max(version), 1) FROM events
        WHERE game = g.id AND position - version = (SELECT position - 2 FROM events WHERE game = g.id AND version = 2)
    )
    FROM games g JOIN summaries s ON s.game = g.id JOIN events e ON e.game = g.id AND e.version = 1
    WHERE g.id = %(game)s::uuid AND (g.imported OR s.ended = 'result_only' OR e.body LIKE '{"actor":"simulator"%%')
), 0);

-- name: events
-- The list comes as text, which costs the server less than an array does.
SELECT position, game::text, version, body, status, to_act, progress FROM events
WHERE position = ANY (string_to_array(%(positions)s, ',')::bigint[]) ORDER BY position;

-- name: keys
-- What each event is found by among those that a server has just committed: nothing, if a name may since be erased.
SELECT position, CASE WHEN position > (SELECT position FROM last_erasure) THEN uuid_send(game) || hash END FROM events
WHERE position = ANY (string_to_array(%(positions)s, ',')::bigint[]);

-- name: games
-- What it takes to word a game's events, without loading the game.
SELECT g.id::text, g.app::text, g.card_set,
       (SELECT body FROM events WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(field, text) FROM texts WHERE game = g.id AND version = 1),
       (SELECT max(version) FROM events WHERE game = g.id),
       coalesce(s.status, 'playing'), coalesce(s.kind, ''), coalesce(s.scores, '{}'), coalesce(s.created_at, now())
FROM games g LEFT JOIN summaries s ON s.game = g.id WHERE g.id = ANY (%(games)s::uuid[]);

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
-- The newest events and changes that a stream may want, with their games' players. The last row says how far it has read.
-- A gap is a row with no app. `key` is as in `keys`.
WITH new AS MATERIALIZED (
    (SELECT position, game, coalesce(app, (SELECT app FROM games WHERE id = game)) AS app, false AS is_change,
            CASE WHEN position > (SELECT position FROM last_erasure) THEN uuid_send(game) || hash END AS key
     FROM events WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s)
    UNION ALL
    (SELECT position, game, app, true, NULL
     FROM changes WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s)
    ORDER BY position LIMIT %(limit)s
)
SELECT position, app::text, is_change, key,
       CASE WHEN app = ANY (%(players_apps)s::uuid[])
            THEN ARRAY(SELECT player::text FROM seats WHERE game = new.game AND player IS NOT NULL) END
FROM new
WHERE %(all)s OR app = ANY (%(apps)s::uuid[]) OR position = (SELECT max(position) FROM new)
UNION ALL
SELECT skipped_to, NULL, NULL, NULL, NULL FROM position_gaps
WHERE skipped_to > %(after)s::bigint AND skipped_to <= coalesce((SELECT max(position) FROM new), skipped_to)
ORDER BY position;

-- name: find_cursor
-- Where the log was cut, if the position is of a lost history; and whether the log has come that far.
SELECT (SELECT min(last_kept) FROM position_gaps WHERE last_kept < %(after)s::bigint AND %(after)s::bigint <= skipped_to),
       %(after)s::bigint <= greatest(last_position(), (SELECT max(last_kept) FROM position_gaps));

-- name: last_position
SELECT last_position();

-- name: summaries
SELECT s.game::text,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = s.game AND version = 1),
       (SELECT body::json #> '{move,bots}' FROM events WHERE s.simulated AND game = s.game AND version = 1),
       cardinality(s.scores), s.result::text,
       s.dealing, s.simulated, g.imported, g.tags, s.round_scores, s.winners, s.created_at, s.dated_at, s.ended, s.voided
FROM summaries s JOIN games g ON g.id = s.game
WHERE s.game = ANY (string_to_array(%(games)s, ',')::uuid[]);

-- name: changes_of_all
SELECT position FROM changes WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s;

-- name: changes_of_app
SELECT position FROM changes
WHERE (app, position) > (%(app)s::uuid, %(after)s::bigint) AND app <= %(app)s::uuid
ORDER BY app, position LIMIT %(limit)s;

-- name: changes_of_player
-- Metadata is for keys alone, and so is whom the other seats count for.
SELECT c.position FROM seats own JOIN changes c USING (game)
WHERE own.player = %(player)s::uuid AND c.position > %(after)s::bigint
  AND (c.type = 'tags_changed' OR c.type = 'seat_reassigned' AND c.player = own.player)
ORDER BY c.position LIMIT %(limit)s;

-- name: changes
-- Once a game has started, a guest's name is the game's own.
SELECT json_strip_nulls(json_build_object(
    'cursor', c.position::text, 'type', c.type, 'at', c.changed_at, 'game_id', coalesce(c.game, i.game),
    'player_key', c.player, 'player_id', p.external_id,
    'name', coalesce(
        p.name,
        (SELECT guest FROM invited_seats WHERE invitation = c.invitation AND seat = c.seat),
        (SELECT text FROM texts WHERE game = i.game AND version = 1 AND field = 'name:' || c.seat)
    ),
    'merged_into', CASE WHEN starts_with(c.type, 'player_') THEN (SELECT external_id FROM players WHERE id = p.merged_into) END,
    'tags', CASE WHEN c.type = 'tags_changed' THEN g.tags END,
    'metadata', CASE WHEN c.type = 'metadata_changed' THEN g.metadata END,
    'invitation_id', c.invitation, 'seat', c.seat
))::text
FROM changes c
LEFT JOIN players p ON p.id = c.player LEFT JOIN games g ON g.id = c.game LEFT JOIN invitations i ON i.id = c.invitation
WHERE c.position = ANY (%(positions)s::bigint[]) ORDER BY c.position;

-- name: changed_games
-- A gap is a row with no game: any game may have lost events.
SELECT game::text, max(version), max(position) FROM events WHERE position > %(after)s GROUP BY game
UNION ALL
SELECT NULL, NULL, skipped_to FROM position_gaps WHERE skipped_to > %(after)s;
