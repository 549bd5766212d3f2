DELETE FROM shares WHERE id = ANY (%(ids)s::uuid[])
