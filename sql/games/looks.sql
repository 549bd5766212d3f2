SELECT l.version, l.seat, l.actor, k.name, l.looked_at
FROM looks l LEFT JOIN keys k ON k.role || ':' || k.id = l.actor
WHERE l.game = %(game)s::uuid
ORDER BY l.looked_at, l.seat
