-- `games` holds only reviewed games between people. The luck of a game with a card drawn as `?` is not known.
SELECT game, seat, player, (unnamed_draws = 0)::INTEGER AS luck_known, r.luck[seat + 1] * luck_known AS luck,
       r.loss[seat + 1] AS loss, r.decisions[seat + 1] AS decisions, r.mistakes[seat + 1] AS mistakes
FROM games JOIN seats USING (game) JOIN reviews r USING (id)
WHERE player IS NOT NULL
