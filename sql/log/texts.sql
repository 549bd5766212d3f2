SELECT version, field, seat, salt, text FROM texts WHERE game = %(game)s::uuid ORDER BY version, field
