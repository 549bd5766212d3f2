-- The estimate of sql/stats/card_impact.sql, on the draws that give no seat a card: those from the pathogen deck.
WITH outcomes AS (
    SELECT game, options ->> 'difficulty' AS difficulty, (len(winners) > 0)::INTEGER AS won,
           won - avg(won) OVER (PARTITION BY simulated, ruleset, player_count) AS above_baseline
    FROM games
)
SELECT game, value AS card, difficulty, early_drawn + late_drawn AS draws,
       (draws - early_expected - late_expected) * above_baseline AS lift, early_variance + late_variance AS variance
FROM card_odds JOIN outcomes USING (game)
WHERE trait = 'card' AND NOT gained AND early_expected + late_expected > 0
