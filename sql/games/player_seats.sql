SELECT game::text, seat FROM seats WHERE player = ANY (player_family(%(player)s::uuid)) LIMIT %(limit)s
