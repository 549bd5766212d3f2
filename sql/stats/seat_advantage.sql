SELECT game, seat, player_count, win AS wins, 1 AS seats
FROM games JOIN seats USING (game)
