SELECT external_id FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[])
