SELECT id FROM players WHERE id = %(player)s::uuid AND merged_into IS NULL
