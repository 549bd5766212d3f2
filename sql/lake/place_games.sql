INSERT INTO lake_games (lake, game, number, changed, segment)
SELECT %(lake)s::uuid, * FROM json_to_recordset(%(locations)s::json) p (game uuid, number bigint, changed bigint, segment text)
