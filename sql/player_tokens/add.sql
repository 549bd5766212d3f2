INSERT INTO player_tokens (id, digest, player, name)
SELECT %(id)s::uuid, %(digest)s, %(key)s::uuid, %(name)s
WHERE (SELECT count(*) FROM player_tokens WHERE player = %(key)s::uuid) < %(most)s
RETURNING id
