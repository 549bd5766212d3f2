SELECT tags FROM games WHERE id = %(game)s::uuid
