INSERT INTO card_sets (hash, game, name, version, listed, document)
VALUES (%(hash)s, %(game)s, %(name)s, %(version)s, false, %(document)s)
ON CONFLICT (hash) DO NOTHING
