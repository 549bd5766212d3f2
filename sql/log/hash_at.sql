SELECT e.hash FROM events e JOIN games g ON g.id = e.game
WHERE e.game = %(game)s::uuid AND e.version = %(version)s AND g.app = %(app)s::uuid
