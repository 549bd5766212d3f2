-- name: lock_app
SELECT pg_advisory_xact_lock(7461628, hashtext(coalesce(%(app)s::text, '')));

-- name: add
-- It starts at the end of the feed, and with the clocks that are running. No row comes back if the app has too many.
WITH added AS (
    INSERT INTO webhooks (id, app, maker_digest, url, types, secret, batch, cursor)
    SELECT %(id)s::uuid, %(app)s::uuid, %(maker_digest)s, %(url)s, %(types)s::text[], %(secret)s, %(batch)s, last_position()
    WHERE (SELECT count(*) FROM webhooks WHERE app IS NOT DISTINCT FROM %(app)s::uuid) < %(most)s
    RETURNING id
), clocks AS (
    INSERT INTO webhook_deadlines (webhook, game, deadline, due_at)
    SELECT added.id, s.game, last.deadline, last.deadline::timestamptz
    FROM added, summaries s, LATERAL (
        SELECT progress::json ->> 'deadline' AS deadline FROM events WHERE game = s.game ORDER BY version DESC LIMIT 1
    ) last
    WHERE 'game.overdue' = ANY (%(types)s::text[]) AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
      AND s.status = 'playing' AND last.deadline IS NOT NULL
)
SELECT id FROM added;

-- name: list
-- Here and below, a null `app` is an admin, who may manage any.
SELECT json_build_object(
    'id', id, 'app', app, 'url', url, 'types', types, 'batch', batch, 'created_at', created_at, 'state', state,
    'disabled_reason', off_because, 'cursor', cursor::text,
    'waiting', (SELECT count(*) FROM events_after(app, cursor, %(most_counted)s::integer)),
    'failing_since', failing_since, 'retry_at', CASE WHEN state = 'failing' THEN retry_at END,
    'last_failure', last_failure, 'last_success_at', last_success_at
)::text
FROM webhook_states
WHERE (%(app)s::uuid IS NULL OR app = %(app)s::uuid) AND (%(id)s::uuid IS NULL OR id = %(id)s::uuid)
ORDER BY created_at;

-- name: secrets
SELECT array_remove(ARRAY[secret, CASE WHEN old_secret_until > now() THEN old_secret END], NULL)
FROM webhooks WHERE id = %(id)s::uuid;

-- name: delete
DELETE FROM webhooks WHERE id = %(id)s::uuid;

-- name: rotate
UPDATE webhooks SET secret = %(secret)s, old_secret = CASE WHEN %(overlap_s)s::integer > 0 THEN secret END,
                    old_secret_until = now() + make_interval(secs => %(overlap_s)s::integer)
WHERE id = %(id)s::uuid;

-- name: replay
UPDATE webhooks SET cursor = coalesce(%(after)s::bigint, cursor), replays = replays + 1,
                    disabled_reason = NULL, failures = 0, failing_since = NULL, retry_at = NULL
WHERE id = %(id)s::uuid;

-- name: retry_now
UPDATE webhooks SET retry_at = now() WHERE id = %(id)s::uuid AND retry_at > now();

-- name: any_enabled
SELECT EXISTS (SELECT FROM webhook_states WHERE state <> 'disabled');

-- name: claim
-- Leases the webhooks that have something to deliver, those that have waited longest first.
WITH due AS MATERIALIZED (
    SELECT id FROM webhooks w
    WHERE disabled_reason IS NULL AND leased_until < now() AND (retry_at IS NULL OR retry_at <= now())
      AND (EXISTS (SELECT FROM events_after(app, cursor, 1))
           OR EXISTS (SELECT FROM webhook_deadlines WHERE webhook = w.id AND due_at <= now()))
      AND EXISTS (SELECT FROM live_makers WHERE live_makers.digest = maker_digest)
    ORDER BY leased_until LIMIT %(limit)s
    FOR NO KEY UPDATE SKIP LOCKED
)
UPDATE webhooks w SET lease = %(lease)s::uuid, leased_until = now() + make_interval(secs => %(lease_s)s::float8)
FROM due WHERE w.id = due.id
RETURNING w.id::text, app::text, url, types, batch, cursor, replays, failures,
          coalesce(extract(epoch FROM now() - failing_since), 0)::float8,
          array_remove(ARRAY[secret, CASE WHEN old_secret_until > now() THEN old_secret END], NULL);

-- name: save
-- Stores what a round has done, unless its lease has passed to another or a replay has come. It frees the lease.
WITH saved AS (
    UPDATE webhooks SET
        cursor = %(cursor)s::bigint, lease = NULL, leased_until = now(), disabled_reason = %(disabled_reason)s::text,
        failures = %(failures)s::integer,
        failing_since = CASE WHEN %(failures)s::integer = 1 THEN now() WHEN %(failures)s::integer > 1 THEN failing_since END,
        retry_at = now() + make_interval(secs => %(retry_s)s::float8),
        last_failure = coalesce(%(failure)s::jsonb, last_failure),
        last_success_at = CASE WHEN %(delivered)s::boolean THEN now() ELSE last_success_at END
    WHERE id = %(id)s::uuid AND lease = %(lease)s::uuid AND replays = %(replays)s::integer
    RETURNING id
), clocks AS (
    SELECT saved.id AS webhook, given.* FROM saved, json_to_recordset(%(clocks)s::json) given (game uuid, deadline text, told boolean)
), stopped AS (
    DELETE FROM webhook_deadlines d USING clocks c WHERE (d.webhook, d.game) = (c.webhook, c.game) AND c.deadline IS NULL
), running AS (
    INSERT INTO webhook_deadlines AS old (webhook, game, deadline, due_at)
    SELECT webhook, game, deadline, CASE WHEN NOT told THEN deadline::timestamptz END FROM clocks WHERE deadline IS NOT NULL
    ON CONFLICT (webhook, game) DO UPDATE SET (deadline, due_at) = (excluded.deadline, excluded.due_at)
        WHERE old.deadline <> excluded.deadline OR excluded.due_at IS NULL
)
SELECT id FROM saved;

-- name: release
UPDATE webhooks SET lease = NULL, leased_until = now() + make_interval(secs => %(rest_s)s::float8)
WHERE id = %(id)s::uuid AND lease = %(lease)s::uuid;

-- name: overdue
-- The last event of each game whose deadline has passed. A game with later events waits until those are delivered.
-- After a replay that skipped events, the game's deadline may be another.
SELECT last.position, last.progress::json ->> 'deadline' = d.deadline
FROM webhook_deadlines d, LATERAL (SELECT position, progress FROM events WHERE game = d.game ORDER BY version DESC LIMIT 1) last
WHERE d.webhook = %(id)s::uuid AND d.due_at <= now() AND last.position <= %(cursor)s::bigint
ORDER BY d.due_at LIMIT %(limit)s;

-- name: previous
-- The event before each of these.
SELECT e.position FROM unnest(%(games)s::uuid[], %(versions)s::integer[]) asked (game, version),
LATERAL (SELECT position FROM events WHERE game = asked.game AND version = asked.version - 1 OFFSET 0) e;

-- name: gaps
SELECT last_kept, skipped_to, found_at FROM position_gaps WHERE skipped_to > %(cursor)s::bigint ORDER BY skipped_to;

-- name: health
SELECT count(*) FILTER (WHERE state = 'failing'), count(*) FILTER (WHERE state = 'disabled'),
       coalesce(max((
           SELECT greatest(0, extract(epoch FROM now() - substring(body FROM '"recorded_at":"([^"]*)"')::timestamptz))
           FROM events_after(w.app, w.cursor, 1) next (position) JOIN events USING (position)
           WHERE state = 'active' AND NOT coalesce(progress ~ '"live": ?false', false)  -- an import has old times
       )), 0)::float8
FROM webhook_states w;
