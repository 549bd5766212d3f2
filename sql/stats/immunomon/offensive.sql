WITH began AS (SELECT game, min(turn) AS turn FROM facts WHERE type = 'went_on_offensive' GROUP BY game),
starts AS (SELECT game, turn AS first_turn, seat_turn FROM began JOIN turns USING (game, turn))
SELECT game, options ->> 'difficulty' AS difficulty, player_count, seat_turn AS start, 1 AS one,
       (first_turn IS NOT NULL)::INTEGER AS offensives, first_turn, seat_turn, (len(winners) > 0)::INTEGER AS games_won
FROM games LEFT JOIN starts USING (game)
