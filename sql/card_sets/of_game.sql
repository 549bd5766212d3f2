SELECT s.hash FROM games g JOIN card_sets s ON s.hash = g.card_set
WHERE g.id IN (SELECT game FROM tokens WHERE digest = %(token)s
               UNION SELECT subject::uuid FROM live_shares WHERE digest = %(token)s
               UNION SELECT game FROM seats WHERE player = %(player)s::uuid)
  AND %(reference)s::text IN (s.hash, s.name, s.name || '@' || s.version)
ORDER BY s.version DESC LIMIT 1
