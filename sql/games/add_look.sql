INSERT INTO looks (game, version, seat, actor)
SELECT %(game)s::uuid, %(version)s, unnest(%(seats)s::smallint[]), %(actor)s
ON CONFLICT DO NOTHING
