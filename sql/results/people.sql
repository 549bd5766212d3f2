SELECT external_id, surviving_player(id)::text FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[])
