SELECT hash, body FROM events
WHERE game = %(game)s::uuid AND version > %(after)s AND version <= coalesce(%(to)s::integer, 2147483647)
ORDER BY version
