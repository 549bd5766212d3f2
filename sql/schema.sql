-- name: own_tables
SELECT to_regclass('events'), to_regclass('migrations');

-- name: any_table
SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p')
AND nspname = current_schema() LIMIT 1;

-- name: applied
SELECT number FROM migrations;

-- name: migrations_table
SELECT to_regclass('migrations');

-- name: add_migration
INSERT INTO migrations (number) VALUES (%s);

-- name: create_migrations
CREATE TABLE IF NOT EXISTS migrations
(number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());

-- name: lock
SELECT pg_advisory_xact_lock(7461626, 0);
