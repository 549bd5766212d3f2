-- name: any_due
SELECT true FROM weighings WHERE model = ANY(%(models)s::text[]) AND place IS NOT NULL AND retry_at <= now() LIMIT 1;

-- name: claim
-- Takes the next game for a while. Places count from 1 in each question, so a large one holds up no small one.
UPDATE weighings SET attempts = attempts + 1, retry_at = now() + make_interval(secs => %(lease_s)s)
WHERE game = (
    SELECT due.game
    FROM unnest(%(models)s::text[]) current (model), LATERAL (
        SELECT game, place FROM weighings
        WHERE model = current.model AND place IS NOT NULL AND retry_at <= now()
        ORDER BY place LIMIT 1 FOR UPDATE SKIP LOCKED
    ) due
    ORDER BY due.place LIMIT 1
)
RETURNING game::text, version, model, attempts;

-- name: clear
DELETE FROM weighings;

-- name: count
-- Of one model, and of one app or all, up to a limit.
SELECT count(*) FROM (
    SELECT FROM weighings JOIN summaries s USING (game)
    WHERE model = %(model)s AND place IS NULL AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
    LIMIT %(limit)s
) weighed;

-- name: find
-- Those of these games that are queued or dealt with, and each one's offsets for a trait.
SELECT game::text, place IS NOT NULL, offsets ->> %(trait)s::text
FROM unnest(%(games)s::uuid[], %(versions)s::integer[]) wanted (game, version) JOIN weighings USING (game, version)
WHERE model = %(model)s
ORDER BY game;

-- name: queue
-- A game that has changed since the lake saw it is left for a later question. The order of games prevents a deadlock.
INSERT INTO weighings AS old (game, version, model, place)
SELECT game, version, %(model)s, %(first)s + place
FROM unnest(%(games)s::uuid[], %(versions)s::integer[]) WITH ORDINALITY wanted (game, version, place)
     JOIN summaries USING (game, version)
ORDER BY game
ON CONFLICT (game) DO UPDATE SET (version, model, place, attempts, retry_at, offsets) =
    (excluded.version, excluded.model, excluded.place, DEFAULT, DEFAULT, NULL)
WHERE (old.version, old.model) <> (excluded.version, excluded.model);

-- name: store
UPDATE weighings SET place = NULL, offsets = %(offsets)s::json
WHERE game = %(game)s::uuid AND version = %(version)s AND model = %(model)s;

-- name: wait_for_no_standby
-- A place in the queue can be asked for again, so a statistic need not wait until a standby has it.
SET LOCAL synchronous_commit = off;
