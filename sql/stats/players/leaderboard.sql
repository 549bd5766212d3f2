-- The games in the order that they are rated in. projections/stats/ratings.py does the rating.
SELECT cell, app, cooperative, player, bot, final_place, win, player_count, side, deal
FROM (SELECT DISTINCT game, cell FROM picked) JOIN games USING (game) JOIN seats USING (game)
ORDER BY cell, app, finished_at, game, seat
