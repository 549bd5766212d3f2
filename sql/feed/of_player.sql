-- It reads a summary for each of the player's games, and events only of those that can have some on this page.
WITH mine AS MATERIALIZED (
    SELECT s.game, s.created FROM seats JOIN summaries s USING (game)
    WHERE seats.player = %(player)s::uuid
      AND (s.status IN ('playing', 'paused') OR s.changed > %(after)s::bigint)  -- past the end, every event changes it
), unread AS (
    SELECT game, (
        SELECT version FROM events e WHERE e.game = mine.game AND e.position + 0 <= %(after)s::bigint
        ORDER BY version DESC LIMIT 1
    ) AS read_to
    FROM mine WHERE created <= %(after)s::bigint
    UNION ALL
    (SELECT game, 0 FROM mine WHERE created > %(after)s::bigint ORDER BY created LIMIT %(limit)s)
)
SELECT e.position
FROM unread, LATERAL (
    SELECT position FROM events WHERE game = unread.game AND version > unread.read_to ORDER BY version LIMIT %(limit)s
) e
ORDER BY e.position LIMIT %(limit)s
