SELECT cell, player, bot, id AS game_id, finished_at, player_count, seat, final_place AS place, score, win, left_how
FROM picked JOIN games USING (game) JOIN seats USING (game, seat)
WHERE player IS NOT NULL
ORDER BY finished_at DESC, game DESC, seat, cell
LIMIT getvariable('limit') OFFSET getvariable('offset')
