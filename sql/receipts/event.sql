SELECT e.hash, g.imported FROM events e JOIN games g ON g.id = e.game
WHERE e.game = %(game)s::uuid AND e.version = %(version)s
