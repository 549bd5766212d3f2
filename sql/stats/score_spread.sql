-- Among the sides that stayed to the end, where at least two did. Where the lowest score wins, `standing` is its negative.
WITH sides AS (SELECT game, any_value(standing) AS standing FROM seats GROUP BY game, side HAVING count(left_how) = 0),
finals AS (SELECT game, list(standing ORDER BY standing DESC) AS standings FROM sides GROUP BY game)
SELECT game, player_count, rounds, 1 AS one,
       standings[1] - standings[-1] AS first_to_last,
       standings[1] - standings[2] AS first_to_second,
       if(lowest_wins, -1, 1) * list_avg(standings) AS average
FROM games JOIN finals USING (game)
WHERE len(standings) > 1
