WITH lasted AS (SELECT game, count_if(standing > 0 AND left_how IS NULL) AS survivors FROM seats GROUP BY game)
SELECT game, options ->> 'difficulty' AS difficulty, player_count, 1 AS one,
       (len(winners) > 0)::INTEGER AS games_won, survivors, player_count AS seats
FROM games JOIN lasted USING (game)
