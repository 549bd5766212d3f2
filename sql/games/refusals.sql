SELECT id, version, seat, actor, refused_at, move, code, detail FROM refusals WHERE game = %(game)s::uuid ORDER BY id
