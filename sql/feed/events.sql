-- The list comes as text, which costs the server less than an array does.
SELECT position, game::text, version, body, status, to_act FROM events
WHERE position = ANY (string_to_array(%(positions)s, ',')::bigint[]) ORDER BY position
