-- Fails wherever a move would: a read-only transaction may lock no row, and a stuck writer holds the append lock.
SELECT take_append_lock(), (SELECT number FROM migrations WHERE false FOR UPDATE)
