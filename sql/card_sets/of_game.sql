SELECT s.hash FROM games g JOIN card_sets s ON s.hash = g.card_set
WHERE g.id = %(game)s::uuid AND %(reference)s::text IN (s.hash, s.name, s.name || '@' || s.version)
