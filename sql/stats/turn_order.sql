SELECT game, seat, player_count, turn_order, win AS wins, 1 AS seats
FROM games JOIN seats USING (game)
WHERE turn_order IS NOT NULL
