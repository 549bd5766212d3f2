-- The tags of the app's latest games, the last used first.
SELECT tag
FROM (SELECT game, created FROM summaries WHERE app = %(app)s::uuid AND NOT simulated ORDER BY created DESC LIMIT %(games)s) latest
JOIN games g ON g.id = latest.game CROSS JOIN unnest(g.tags) tag
GROUP BY tag ORDER BY max(created) DESC, tag
LIMIT %(limit)s
