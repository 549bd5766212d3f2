-- It is kept only if the game is over, and has had no further event meanwhile.
INSERT INTO reviews AS old (game, kind, version, queued, model, hash, body, luck, loss, decisions, mistakes)
SELECT game, kind, version, CASE WHEN is_reviewed_ahead(s) THEN changed END, %(model)s, %(hash)s, %(body)s,
       %(luck)s::float8[], %(loss)s::float8[], %(decisions)s::integer[], %(mistakes)s::integer[]
FROM summaries s
WHERE game = %(game)s::uuid AND version = %(version)s AND status IN ('finished', 'abandoned')
ON CONFLICT (game) DO UPDATE SET
    (version, model, hash, body, luck, loss, decisions, mistakes, attempts, retry_at) =
    (excluded.version, excluded.model, excluded.hash, excluded.body, excluded.luck, excluded.loss, excluded.decisions,
     excluded.mistakes, DEFAULT, DEFAULT)
WHERE old.version <= excluded.version
RETURNING true
