SELECT r.body
FROM reviews r JOIN events e USING (game, version, hash)
WHERE game = %(game)s::uuid AND version = %(version)s AND r.model = %(model)s AND r.body IS NOT NULL
