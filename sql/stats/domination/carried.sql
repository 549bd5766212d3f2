-- Nobody carries anything into the first round.
SELECT game, seat, player_count, carried, 1 AS seat_suits, led::INTEGER AS leads, points, cards
FROM domination_piles JOIN games USING (game)
WHERE round > 1
