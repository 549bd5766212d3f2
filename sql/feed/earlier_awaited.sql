SELECT version, status, to_act FROM earlier_awaited
WHERE game = %(game)s::uuid AND version = ANY (%(versions)s::integer[])
