-- Run under the append lock. Empties the reviews of the next games, queues those that are reviewed ahead of time,
-- and gives the last game's place.
WITH page AS MATERIALIZED (
    SELECT game, kind, version, created, changed, is_reviewed_ahead(s) AS ahead
    FROM summaries s WHERE created > %(after)s ORDER BY created LIMIT %(limit)s
), dropped AS (
    DELETE FROM reviews WHERE game = ANY(ARRAY(SELECT game FROM page WHERE NOT ahead))
), queued AS (
    INSERT INTO reviews (game, kind, version, queued) SELECT game, kind, version, changed FROM page WHERE ahead
    ON CONFLICT (game) DO UPDATE SET
        (kind, version, queued, model, attempts, retry_at, hash, body, luck, loss, decisions, mistakes) =
        (excluded.kind, excluded.version, excluded.queued, DEFAULT, DEFAULT, DEFAULT, NULL, NULL, NULL, NULL, NULL, NULL)
)
SELECT max(created), count(*) FILTER (WHERE ahead) FROM page
