WITH played AS (SELECT game, seat, target, count(*) AS cards FROM facts WHERE type = 'played' GROUP BY ALL),
movers AS (SELECT game, seat, sum(cards) AS all_cards FROM played GROUP BY ALL),
targets AS (SELECT game, seat AS target, player AS opponent FROM seats)
SELECT game, seat, player_count, target, opponent, cards, all_cards
FROM movers JOIN targets USING (game) LEFT JOIN played USING (game, seat, target) JOIN games USING (game)
