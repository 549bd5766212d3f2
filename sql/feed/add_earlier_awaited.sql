INSERT INTO earlier_awaited (game, version, status, to_act)
SELECT %(game)s::uuid, a.version, a.awaited ->> 0, translate(a.awaited ->> 1, '[]', '{}')::smallint[]
FROM json_array_elements(%(awaited)s::json) WITH ORDINALITY a (awaited, version)
ON CONFLICT DO NOTHING
