-- As one value, which a worker process can be handed at little cost.
SELECT coalesce(json_agg(json_build_array(version, field, text) ORDER BY version, field), '[]')::text
FROM texts WHERE game = %(game)s::uuid AND version > 1
