-- The session settings that the code relies on. PgBouncer remembers the first three for each client.
-- It does not remember the isolation level, which is therefore only read: see projections/connecting.py.
-- The check makes Postgres give up the query of a process that was killed. Windows refuses it.
SELECT current_setting('default_transaction_isolation') = 'read committed',
       set_config('DateStyle', 'ISO, MDY', false),
       set_config('TimeZone', 'UTC', false),
       set_config('standard_conforming_strings', 'on', false),
       CASE WHEN version() ~ 'linux|darwin|bsd' THEN set_config('client_connection_check_interval', '2s', false) END
