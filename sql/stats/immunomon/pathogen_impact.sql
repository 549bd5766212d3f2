-- The estimate of sql/stats/card_impact.sql, on the draws that give no seat a card: those from the pathogen deck.
SELECT game, value AS card, options ->> 'difficulty' AS difficulty, early_drawn + late_drawn AS draws,
       draws - early_expected - late_expected AS surplus, surplus * (len(winners) > 0)::INTEGER AS lift,
       early_variance + late_variance AS variance
FROM card_odds JOIN games USING (game)
WHERE trait = 'card' AND NOT gained AND early_expected + late_expected > 0
