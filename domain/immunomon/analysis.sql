-- name: offensive
WITH began AS (SELECT game, min(turn) AS turn FROM facts WHERE type = 'went_on_offensive' GROUP BY game),
starts AS (SELECT game, turn AS first_turn, seat_turn FROM began JOIN turns USING (game, turn))
SELECT game, options ->> 'difficulty' AS difficulty, player_count, seat_turn AS start, 1 AS one,
       (first_turn IS NOT NULL)::INTEGER AS offensives, first_turn, seat_turn, (len(winners) > 0)::INTEGER AS games_won
FROM games LEFT JOIN starts USING (game);

-- name: pathogen_impact
-- The estimate of `card_impact` in sql/stats.sql, on the draws that give no seat a card: those from the pathogen deck.
SELECT game, value AS card, options ->> 'difficulty' AS difficulty, early_drawn + late_drawn AS draws,
       draws - early_expected - late_expected AS surplus, surplus * (len(winners) > 0)::INTEGER AS lift,
       early_variance + late_variance AS variance
FROM card_odds JOIN games USING (game)
WHERE trait = 'card' AND NOT gained AND early_expected + late_expected > 0;

-- name: pathogens
WITH entries AS MATERIALIZED (SELECT game, card, 1 AS entries FROM facts WHERE type = 'pathogen_entered'),
harm AS (
    SELECT game, data ->> 'by' AS card,
           CASE type WHEN 'hurt' THEN (data -> 'amount')::INTEGER END AS damage,
           (type = 'seat_defeated')::INTEGER AS defeats,
           (type = 'card_defeated' AND NOT (data -> 'enemy')::BOOLEAN)::INTEGER AS cards_destroyed
    FROM facts WHERE type IN ('hurt', 'seat_defeated', 'card_defeated')
),
beaten AS (SELECT game, card, 1 AS beaten FROM facts WHERE type = 'card_defeated')
-- The semi join leaves out the players' own cards, also those that were captured and turned on them.
SELECT game, card, options ->> 'difficulty' AS difficulty, entries, damage, defeats, cards_destroyed, beaten
FROM (FROM entries UNION ALL BY NAME FROM harm UNION ALL BY NAME FROM beaten) counted
SEMI JOIN entries USING (game, card)
JOIN games USING (game);

-- name: win_rate
WITH lasted AS (SELECT game, count_if(standing > 0 AND left_how IS NULL) AS survivors FROM seats GROUP BY game)
SELECT game, options ->> 'difficulty' AS difficulty, player_count, 1 AS one,
       (len(winners) > 0)::INTEGER AS games_won, survivors, player_count AS seats
FROM games JOIN lasted USING (game);
