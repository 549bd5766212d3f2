-- name: lag
-- The games that a lake has yet to take in, and the age of the oldest change. A change is no older than
-- its game's last event, nor than the last time that the lake was caught up.
WITH lake AS (
    SELECT coalesce(max(checkpoint), 0) AS checkpoint, max(caught_up_at) AS caught_up_at
    FROM lakes
    WHERE id = %(lake)s OR url = %(url)s
)
SELECT (SELECT count(*) FROM summaries WHERE changed > checkpoint),
       coalesce((
           SELECT greatest(0, extract(epoch FROM now() - greatest(caught_up_at, (e.body::json ->> 'recorded_at')::timestamptz)))
           FROM (SELECT game, version FROM summaries WHERE changed > checkpoint ORDER BY changed LIMIT 1) oldest
           JOIN events e USING (game, version)
       ), 0)::float8
FROM lake;

-- name: pin_settings
-- The session settings that the code relies on. PgBouncer remembers the first three for each client.
-- It does not remember the isolation level, which is therefore only read: see projections/connecting.py.
-- The check makes Postgres give up the query of a process that was killed. Windows refuses it.
SELECT current_setting('default_transaction_isolation') = 'read committed',
       set_config('DateStyle', 'ISO, MDY', false),
       set_config('TimeZone', 'UTC', false),
       set_config('standard_conforming_strings', 'on', false),
       CASE WHEN version() ~ 'linux|darwin|bsd' THEN set_config('client_connection_check_interval', '2s', false) END;

-- name: room
-- Takes about 300 kB of disk and gives it back. An update of one row would fit in its page on a full disk too.
CREATE TEMPORARY TABLE room ON COMMIT DROP AS SELECT generate_series(1, 8192);

-- name: writable
-- Fails wherever a move would: a read-only transaction may lock no row, and a stuck writer holds the append lock.
SELECT take_append_lock(), (SELECT number FROM migrations WHERE false FOR UPDATE);

-- name: find_database
SELECT 1 FROM pg_database WHERE datname = %s;

-- name: setting_names
SELECT name FROM pg_settings;

-- name: backend_pid
SELECT pg_backend_pid();

-- name: durability_off
SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off';

-- name: wait_for_standby
SELECT wait_for_standby();

-- name: read_only
SELECT current_setting('transaction_read_only')::boolean OR NOT has_table_privilege('lakes', 'UPDATE');
