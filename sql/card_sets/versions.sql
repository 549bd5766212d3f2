SELECT version, hash, game, app, private FROM card_sets WHERE listed AND name = %(name)s ORDER BY version
