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
JOIN games USING (game)
