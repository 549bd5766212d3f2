SELECT role || ':' || id, name FROM keys WHERE role || ':' || id = ANY (%(actors)s::text[])
