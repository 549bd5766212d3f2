SELECT s.hash FROM tokens t JOIN games g ON g.id = t.game JOIN card_sets s ON s.hash = g.card_set
WHERE t.digest = %(token)s AND %(reference)s::text IN (s.hash, s.name, s.name || '@' || s.version)
