-- A page of all the games in the log, with the version that each has reached. Oldest first, so that a segment
-- holds games of one period, and changes to recent games rewrite few files.
WITH numbered AS MATERIALIZED (
    SELECT id, (SELECT position FROM events WHERE game = g.id AND version = 1) AS number FROM games g
)
SELECT id::text, number, (SELECT max(version) FROM events WHERE game = page.id)
FROM (SELECT * FROM numbered WHERE number > %(after)s ORDER BY number LIMIT %(limit)s) page
ORDER BY number
