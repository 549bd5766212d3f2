-- name: own_tables
SELECT to_regclass('events'), to_regclass('migrations');

-- name: any_table
SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p')
AND nspname = current_schema() LIMIT 1;

-- name: applied
SELECT number FROM migrations;

-- name: state
-- Whether it has been migrated at all, and whether this session could migrate it.
-- From the catalogue's table, since a look-up by name can miss what was committed during our wait for the lock.
SELECT own.oid IS NOT NULL,
       NOT current_setting('transaction_read_only')::boolean
       AND coalesce(has_table_privilege(own.oid, 'INSERT'), has_schema_privilege(current_schema(), 'CREATE'), true)
FROM (SELECT) one LEFT JOIN pg_class own ON relname = 'migrations' AND pg_table_is_visible(own.oid);

-- name: add_migration
INSERT INTO migrations (number) VALUES (%s);

-- name: create_migrations
CREATE TABLE IF NOT EXISTS migrations
(number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());

-- name: lock
SELECT pg_advisory_xact_lock(7461626, 0);

-- name: no_timeouts
SELECT set_config(name, '0', true) FROM pg_settings
WHERE name IN ('statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout');

-- name: short_timeout
SELECT set_config('statement_timeout', greatest(1, least(500, setting::integer / 2))::text, true)
FROM pg_settings WHERE name = 'deadlock_timeout';

-- name: tables
SELECT name FROM unnest(%s::text[]) name WHERE to_regclass(name) IS NOT NULL;

-- name: lock_out_vacuum
LOCK TABLE {} IN SHARE UPDATE EXCLUSIVE MODE;

-- name: lock_tables
-- One statement, so that one timeout covers it. The append lock comes first, as it does for a move.
DO $$ BEGIN PERFORM pg_advisory_xact_lock(7461626, 1); LOCK TABLE {}; END $$;

-- name: note_restore
DELETE FROM log_continuity;
SELECT take_append_lock();
