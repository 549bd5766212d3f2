-- The newest events that a stream may want, with their games' players. The last row says how far it has read.
WITH new AS MATERIALIZED (
    SELECT position, game, coalesce(app, (SELECT app FROM games WHERE id = game)) AS app
    FROM events WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s
)
SELECT position, app::text,
       CASE WHEN app = ANY (%(players_apps)s::uuid[])
            THEN ARRAY(SELECT player::text FROM seats WHERE game = new.game AND player IS NOT NULL) END
FROM new
WHERE %(all)s OR app = ANY (%(apps)s::uuid[]) OR position = (SELECT max(position) FROM new)
ORDER BY position
