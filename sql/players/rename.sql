UPDATE players SET name = %(name)s::text, former_names = array_remove(former_names || name, %(name)s::text)
WHERE id = %(player)s::uuid
