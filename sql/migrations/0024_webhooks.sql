-- A webhook is a stored cursor on the feed, so a move's commit does nothing for it.

CREATE TABLE webhooks (
    id               uuid PRIMARY KEY,
    app              uuid,  -- null for an admin's, which follows every app
    maker_digest     bytea NOT NULL,
    url              text NOT NULL,
    types            text[] NOT NULL,
    batch            smallint NOT NULL,  -- the most messages in one post
    secret           bytea NOT NULL,
    old_secret       bytea,  -- it signs too, until `old_secret_until`
    old_secret_until timestamptz,
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    cursor           bigint NOT NULL,
    replays          integer NOT NULL DEFAULT 0,  -- a sender that began before a replay must not move the cursor
    disabled_reason  text,
    failures         integer NOT NULL DEFAULT 0,  -- in a row
    failing_since    timestamptz,
    retry_at         timestamptz,
    last_failure     jsonb,
    last_success_at  timestamptz,
    lease            uuid,
    leased_until     timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX webhooks_by_app ON webhooks (app, created_at);

-- The running clocks among the events that each webhook has gone through.
CREATE TABLE webhook_deadlines (
    webhook  uuid NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    game     uuid NOT NULL,
    deadline text COLLATE "C" NOT NULL,  -- as the log writes it
    due_at   timestamptz,                -- null once it has been delivered
    PRIMARY KEY (webhook, game)
);
CREATE INDEX webhook_deadlines_due ON webhook_deadlines (webhook, due_at) WHERE due_at IS NOT NULL;

-- The positions of the first events that follow a cursor. See `of_app` in feed.sql.
CREATE FUNCTION events_after(app_id uuid, after bigint, most integer) RETURNS SETOF bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF app_id IS NULL THEN
        RETURN QUERY SELECT position FROM events WHERE position > after ORDER BY position LIMIT most;
    ELSE
        RETURN QUERY
        (SELECT position FROM earlier_events WHERE app = app_id AND position > after ORDER BY position LIMIT most)
        UNION ALL
        (SELECT position FROM events WHERE (app, position) > (app_id, after) AND app <= app_id ORDER BY app, position LIMIT most)
        ORDER BY position LIMIT most;
    END IF;
END $$;

CREATE VIEW webhook_states AS
SELECT *, CASE WHEN off_because IS NOT NULL THEN 'disabled' WHEN failures > 0 THEN 'failing' ELSE 'active' END AS state
FROM webhooks, LATERAL (
    SELECT CASE WHEN EXISTS (SELECT FROM live_makers WHERE live_makers.digest = maker_digest)
                THEN disabled_reason ELSE 'key_revoked' END
) why (off_because);
