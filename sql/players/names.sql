SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[]) ORDER BY name, external_id
