-- Among the seats that stayed to the end, where at least two did.
WITH finals AS (
    SELECT game, list(standing ORDER BY standing DESC) AS standings FROM seats WHERE left_how IS NULL GROUP BY game
)
SELECT game, player_count, rounds, 1 AS one,
       standings[1] - standings[-1] AS first_to_last,
       standings[1] - standings[2] AS first_to_second,
       list_avg(standings) AS average
FROM games JOIN finals USING (game)
WHERE len(standings) > 1
