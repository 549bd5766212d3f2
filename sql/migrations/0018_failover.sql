-- A failover or a restore can lose the end of the log, whose positions readers may hold as cursors.
-- So the log then skips ahead, past any position that the lost part can have used, and notes the gap.

CREATE TABLE position_gaps (
    last_kept  bigint NOT NULL,  -- a position after this one, and up to `skipped_to`, is of a lost history
    skipped_to bigint NOT NULL,
    found_at   timestamptz NOT NULL DEFAULT now()
);

-- While its row is there, the log has lost nothing. Postgres empties an unlogged table after a crash, in a base
-- backup and on a standby. A row that comes back from a dump has another `xmin` than the one that it names.
CREATE UNLOGGED TABLE log_continuity (written_by xid);
INSERT INTO log_continuity DEFAULT VALUES;
UPDATE log_continuity SET written_by = xmin;

CREATE OR REPLACE FUNCTION take_append_lock() RETURNS void LANGUAGE plpgsql SET lock_timeout = '5s' AS $$
DECLARE
    ignored text;
BEGIN
    ignored := set_config('idle_in_transaction_session_timeout', '15s', true);
    -- A warning is all that tells of a commit that the standby has not confirmed.
    ignored := set_config('client_min_messages', 'warning', true);
    ignored := pg_advisory_xact_lock(7461626, 1);
    IF current_setting('transaction_read_only')::boolean THEN
        RETURN;
    END IF;
    IF NOT EXISTS (SELECT FROM log_continuity WHERE written_by = xmin) THEN
        -- The clock is the one thing that a lost history and this one share. No log keeps up 100,000 positions a second.
        INSERT INTO position_gaps (last_kept, skipped_to) VALUES (
            greatest(0, (SELECT max(position) FROM events), (SELECT max(changed) FROM summaries)),
            setval('positions', greatest(
                nextval('positions'), (100000 * extract(epoch FROM clock_timestamp() - '2025-01-01Z'))::bigint
            ))
        );
        DELETE FROM log_continuity;
        INSERT INTO log_continuity DEFAULT VALUES;
        UPDATE log_continuity SET written_by = xmin;
    END IF;
END $$;

-- Its commit returns once the synchronous standby has all that was committed before. With none, it writes nothing.
CREATE FUNCTION wait_for_standby() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_standby_names') <> '' AND NOT pg_is_in_recovery() THEN
        PERFORM set_config('client_min_messages', 'warning', true);
        PERFORM FROM migrations LIMIT 1 FOR KEY SHARE;  -- only a commit that wrote something waits
    END IF;
END $$;
