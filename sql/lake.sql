-- name: changes
-- The games whose summaries changed after the checkpoint, in the order of their commits.
SELECT s.game::text, s.created, s.changed, s.version, s.status IN ('finished', 'abandoned'), held.number, held.segment,
       held.changed IS NOT DISTINCT FROM s.changed
FROM summaries s
LEFT JOIN LATERAL (SELECT * FROM lake_games WHERE lake = %(lake)s::uuid AND game = s.game LIMIT 1) held ON true
WHERE s.changed > %(checkpoint)s AND s.changed <= %(target)s
ORDER BY s.changed
LIMIT %(limit)s;

-- name: commit
UPDATE lakes
SET revision = revision + 1, checkpoint = %(checkpoint)s, segments = %(segments)s::jsonb,
    caught_up_at = greatest(caught_up_at, %(caught_up_at)s), written_at = now()
WHERE id = %(lake)s::uuid AND revision = %(revision)s;

-- name: finished
SELECT game::text, created, version FROM summaries WHERE status IN ('finished', 'abandoned') ORDER BY created;

-- name: games
-- Whole games, each up to a version. The bodies come as one value, a line each: far cheaper than a row each.
SELECT g.id::text, wanted.number, g.app::text, g.imported, g.tags,
       ARRAY(SELECT player::text FROM seats WHERE game = g.id ORDER BY seat),
       (SELECT document FROM card_sets WHERE hash = g.card_set),
       (SELECT convert_to(string_agg(body, E'\n' ORDER BY version), 'UTF8')
        FROM events WHERE game = g.id AND version <= wanted.version)
FROM unnest(%(games)s::uuid[], %(numbers)s::bigint[], %(versions)s::integer[]) wanted (game, number, version)
JOIN games g ON g.id = wanted.game
ORDER BY wanted.number;

-- name: hold_lock
-- For a transaction that only holds a lock while its process works. It may last long, but not fall silent.
SELECT set_config('idle_in_transaction_session_timeout', %s, true),
       (SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout');

-- name: lag
-- How many changed games wait for the lake (counted up to a bound), whether it has tombstones to purge,
-- and how long ago it last caught up (null if it is still to be built).
SELECT (SELECT count(*) FROM (SELECT FROM summaries WHERE changed > coalesce(l.checkpoint, 0) LIMIT 100000) waiting),
       coalesce(l.segments @? '$[*].tombstones[0]', false),
       extract(epoch FROM now() - l.caught_up_at)::float8
FROM (SELECT) one
LEFT JOIN lakes l ON (l.id = %(lake)s::uuid OR l.url = %(url)s)
    AND l.format = %(format)s AND l.checkpoint <= (SELECT last_value FROM positions);

-- name: manifest
-- A lake's manifest. One whose checkpoint is in a gap, or past every position ever given out, belongs to another log.
SELECT id::text, format, revision, checkpoint, segments::text,
       CASE WHEN caught_up_at IS NOT NULL AND NOT EXISTS (SELECT FROM summaries WHERE changed > checkpoint)
            THEN now() ELSE caught_up_at END
FROM lakes
WHERE (id = %(lake)s::uuid OR url = %(url)s) AND checkpoint <= (SELECT last_value FROM positions)
  AND NOT EXISTS (SELECT FROM position_gaps WHERE last_kept < checkpoint AND checkpoint <= skipped_to);

-- name: place_games
INSERT INTO lake_games (lake, game, number, changed, segment)
SELECT %(lake)s::uuid, * FROM json_to_recordset(%(locations)s::json) p (game uuid, number bigint, changed bigint, segment text);

-- name: private_games
-- The lake's numbers of the games that are played with a private card set.
SELECT string_agg(e.position::text, ',')
FROM card_sets s JOIN games g ON g.card_set = s.hash JOIN events e ON e.game = g.id AND e.version = 1
WHERE s.private;

-- name: rebuild_clear
-- Summaries that cannot be right, and whose unique positions could be in the way of right ones.
DELETE FROM summaries s
WHERE s.created IS DISTINCT FROM (SELECT position FROM events WHERE game = s.game AND version = 1)
   OR NOT EXISTS (
       SELECT FROM events
       WHERE game = s.game AND version = s.version AND s.changed BETWEEN position AND (SELECT last_value FROM positions)
   );

-- name: rebuild_games
-- A page of all the games in the log, with the version that each has reached. Oldest first, so that a segment
-- holds games of one period, and changes to recent games rewrite few files.
WITH numbered AS MATERIALIZED (
    SELECT id, (SELECT position FROM events WHERE game = g.id AND version = 1) AS number FROM games g
)
SELECT id::text, number, (SELECT max(version) FROM events WHERE game = page.id)
FROM (SELECT * FROM numbered WHERE number > %(after)s ORDER BY number LIMIT %(limit)s) page
ORDER BY number;

-- name: rebuild_snapshots
-- Run under the append lock. A snapshot that play has written since the game was read stays.
WITH made AS (
    SELECT game, read_to, snapshot FROM jsonb_to_recordset(%(made)s::jsonb) made (game uuid, read_to integer, snapshot jsonb)
    WHERE NOT EXISTS (
        SELECT FROM snapshots s JOIN events e USING (game, version) WHERE s.game = made.game AND s.version > made.read_to
    )
),
needless AS (DELETE FROM snapshots WHERE game IN (SELECT game FROM made WHERE snapshot IS NULL))
INSERT INTO snapshots (game, version, format, state)
SELECT game, read_to, snapshot ->> 'format', decode(snapshot ->> 'state', 'base64') FROM made WHERE snapshot IS NOT NULL
ON CONFLICT (game) DO UPDATE SET (version, format, state) = (excluded.version, excluded.format, excluded.state);

-- name: rebuild_summaries
-- Run under the append lock. A summary that is already right keeps its position, so no lake reads its game again.
-- So does one that play has written since the game was read.
INSERT INTO summaries (
    game, created, changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at,
    ended, voided, result
)
SELECT new.game, made.number, nextval('positions'), new.version, g.app, new.kind, new.dealing, new.simulated,
       new.status, new.scores, new.round_scores, new.winners, new.created_at, new.ended, new.voided, new.result
FROM jsonb_to_recordset(%(made)s::jsonb) made (game uuid, number bigint, read_to integer, summary jsonb)
CROSS JOIN jsonb_populate_record(NULL::summaries, made.summary || jsonb_build_object('game', made.game)) new
JOIN games g ON g.id = made.game
LEFT JOIN summaries old ON old.game = made.game
WHERE old.game IS NULL OR (
    old.version <= made.read_to AND (
        old.version < new.version  -- a batch of moves writes its summary at its last version, which can be later
        OR (old.app, old.kind, old.dealing, old.simulated, old.status, old.scores, old.round_scores, old.winners, old.created_at)
           <> (g.app, new.kind, new.dealing, new.simulated, new.status, new.scores, new.round_scores, new.winners, new.created_at)
        OR (old.ended, old.voided, old.result) IS DISTINCT FROM (new.ended, new.voided, new.result)
    )
)
ON CONFLICT (game) DO UPDATE SET
    (changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at, ended, voided,
     result) =
    (excluded.changed, excluded.version, excluded.app, excluded.kind, excluded.dealing, excluded.simulated,
     excluded.status, excluded.scores, excluded.round_scores, excluded.winners, excluded.created_at,
     excluded.ended, excluded.voided, excluded.result);

-- name: rebuild_unchanged
-- The position of each summary that stands for the game exactly as it was read.
SELECT s.game::text, s.changed
FROM jsonb_to_recordset(%(made)s::jsonb) made (game uuid, read_to integer, tags text[])
JOIN summaries s ON s.game = made.game AND s.version = made.read_to
JOIN games g ON g.id = made.game AND g.tags = made.tags;

-- name: shared_files
-- The state of the lake in S3, and the names of its segments. No row if it is still to be built.
SELECT id::text || '@' || revision, ARRAY(SELECT segment ->> 'name' FROM jsonb_array_elements(segments) segment)
FROM lakes
WHERE url = %(url)s;

-- name: move_games
UPDATE lake_games SET segment = %s WHERE lake = %s AND segment = ANY(%s);

-- name: drop_games
DELETE FROM lake_games WHERE lake = %s AND game = ANY(%s::uuid[]);

-- name: add
INSERT INTO lakes (id, format) VALUES (%s, %s);

-- name: forget_stale
DELETE FROM lakes
WHERE written_at < now() - interval '30 days'
AND checkpoint < (SELECT max(changed) FROM summaries);

-- name: last_change
SELECT now(), coalesce(max(changed), 0) FROM summaries WHERE changed <= (SELECT last_value FROM positions);

-- name: forget
DELETE FROM lakes WHERE id = %s;

-- name: try_lock
SELECT pg_try_advisory_xact_lock(%s);

-- name: find
SELECT FROM lakes WHERE id = %s;

-- name: forget_local
DELETE FROM lakes WHERE id = %s AND url IS NULL;

-- name: set_url
UPDATE lakes SET url = %s WHERE id = %s;

-- name: forget_by_url
DELETE FROM lakes WHERE url = %s;

-- name: drop_orphan_snapshots
DELETE FROM snapshots s WHERE NOT EXISTS (SELECT FROM games WHERE id = s.game);

-- name: count_unreadable
SELECT count(*) FROM lake_games l JOIN summaries s USING (game)
WHERE lake = %(lake)s
AND segment IS NULL
AND kind = %(kind)s
AND (%(app)s::uuid IS NULL OR app = %(app)s::uuid);

-- name: count_private
SELECT count(*) FROM card_sets c JOIN games g ON g.card_set = c.hash JOIN summaries s ON s.game = g.id
WHERE c.private AND s.status = 'finished' AND NOT s.voided
  AND (%(kind)s::text IS NULL OR s.kind = %(kind)s) AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid);
