SELECT game::text, seat FROM seats WHERE player = %(player)s::uuid LIMIT %(limit)s
