-- A player with no token gives one row of nulls.
SELECT t.id::text, t.name, t.created_at
FROM players p LEFT JOIN player_tokens t ON t.player = p.id
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s
ORDER BY t.created_at
