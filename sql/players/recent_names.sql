-- The names of those who sat in the app's latest games.
SELECT DISTINCT p.name
FROM (SELECT game FROM summaries WHERE app = %(app)s::uuid AND NOT simulated ORDER BY created DESC LIMIT %(games)s) latest
JOIN seats USING (game) JOIN players p ON p.id = seats.player
ORDER BY p.name
