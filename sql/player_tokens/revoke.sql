DELETE FROM player_tokens t USING players p
WHERE p.id = t.player AND p.app = %(app)s::uuid AND p.external_id = %(player)s AND t.id::text = %(id)s
RETURNING t.id
