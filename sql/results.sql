-- name: alike
-- The app's results of these games in this period, and those with these ids, the oldest first, with whom each seat
-- counts for now. With `undated`, also all that were entered with no date. A table game that was closed with
-- its result has no facts here.
WITH wanted AS (
    SELECT game FROM summaries
    WHERE app = %(app)s::uuid AND ended = 'result_only' AND kind = ANY (%(kinds)s::text[])
      AND (%(undated)s OR dated_at BETWEEN %(since)s AND %(until)s)
    UNION SELECT unnest(%(games)s::uuid[])
)
SELECT s.game::text, g.tags, entered ->> 'played_at', s.dated_at, s.voided, s.kind,
       ARRAY(SELECT surviving_player(player)::text FROM seats WHERE game = s.game ORDER BY seat),
       ARRAY(SELECT exported_by FROM result_sources WHERE game = s.game),
       CASE WHEN entered ->> 'type' = 'result' THEN entered -> 'facts' END, s.result, s.winners
FROM wanted JOIN summaries s USING (game) JOIN games g ON g.id = s.game
JOIN events e ON (e.game, e.version) = (s.game, 2)
CROSS JOIN LATERAL (SELECT e.body::jsonb AS entered OFFSET 0) parsed
ORDER BY s.created;

-- name: people
SELECT external_id, surviving_player(id)::text FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[]);

-- name: sourced
SELECT digest, game::text FROM result_sources WHERE app = %(app)s::uuid AND digest = ANY (%(digests)s::bytea[]);

-- name: add_sources
INSERT INTO result_sources (app, exported_by, digest, game)
SELECT %(app)s::uuid, * FROM unnest(%(apps)s::text[], %(digests)s::bytea[], %(games)s::uuid[])
ON CONFLICT DO NOTHING;

-- name: add_title
INSERT INTO titles (app, name, title, wins) VALUES (%(app)s::uuid, %(name)s, %(title)s, %(wins)s) ON CONFLICT DO NOTHING;

-- name: days_with_moves
SELECT DISTINCT kind, (dated_at AT TIME ZONE 'UTC')::date FROM summaries
WHERE app = %(app)s::uuid AND status = 'finished' AND dealing = 'table' AND ended IS DISTINCT FROM 'result_only';

-- name: add_pending
INSERT INTO pending_results (app, commands, bulks) VALUES (%(app)s::uuid, %(commands)s::json, %(bulks)s::jsonb);

-- name: has_pending
SELECT true FROM pending_results WHERE app = %(app)s::uuid LIMIT 1;

-- name: pending_apps
SELECT DISTINCT app::text FROM pending_results;

-- name: store_pending
-- One statement, so that the append lock is not held while the server is waited for. No row means that none is left.
WITH next AS (
    DELETE FROM pending_results
    WHERE app = %(app)s::uuid AND id = (SELECT id FROM pending_results WHERE app = %(app)s::uuid ORDER BY id LIMIT 1 FOR UPDATE)
    RETURNING commands, bulks
)
SELECT append(commands, bulks #> '{}')::text FROM next;  -- the operator unpacks the long value once, before the lock
