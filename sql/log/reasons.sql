SELECT version, text FROM texts
WHERE game = %(game)s::uuid AND version = ANY (%(versions)s::integer[]) AND field = 'reason'
