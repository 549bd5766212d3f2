SELECT position, game::text, version, body, status, to_act FROM events
WHERE position = ANY (%(positions)s::bigint[]) ORDER BY position
