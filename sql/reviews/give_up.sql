-- The game leaves the queue until there is another model, or a rebuild.
UPDATE reviews SET (model, hash, body, luck, loss, decisions, mistakes, attempts, retry_at) =
    (%(model)s, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT, DEFAULT)
WHERE game = %(game)s::uuid AND version = %(version)s AND model <> %(model)s
