-- For a transaction that only holds a lock while its process works. It may be idle for long, but if its machine
-- vanishes the lock must be free within about a minute.
SET LOCAL idle_in_transaction_session_timeout = 0;
SET LOCAL tcp_keepalives_idle = 30;
SET LOCAL tcp_keepalives_interval = 10;
SET LOCAL tcp_keepalives_count = 3
