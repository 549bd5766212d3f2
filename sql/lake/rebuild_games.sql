-- A page of all the games in the log, with the version that each has reached.
SELECT g.id::text, first.position, (SELECT max(version) FROM events WHERE game = g.id)
FROM games g JOIN events first ON first.game = g.id AND first.version = 1
WHERE %(after)s::uuid IS NULL OR g.id > %(after)s::uuid
ORDER BY g.id
LIMIT %(limit)s
