-- name: carried
-- Nobody carries anything into the first round.
SELECT game, seat, player_count, carried, 1 AS seat_suits, led::INTEGER AS leads, points, cards
FROM domination_piles JOIN games USING (game)
WHERE round > 1;

-- name: jacks
WITH piles AS (
    SELECT game, seat, protected, (protected > 0)::INTEGER AS jack_piles, 1 - jack_piles AS other_piles,
           jack_piles * led::INTEGER AS jack_leads, other_piles * led::INTEGER AS other_leads
    FROM domination_piles WHERE cards > 0
),
raids AS (
    SELECT game, target AS seat, (data -> 'protected')::INTEGER AS saved, (saved > 0)::INTEGER AS raids
    FROM facts WHERE type = 'stolen' AND (data ->> 'via') = 'JOKER'
)
SELECT counted.*, player_count
FROM (FROM piles UNION ALL BY NAME FROM raids) counted JOIN games USING (game);

-- name: powers
-- Cards name the power that brought them in `via`. Whether that power was dealt is on the fact that gave it.
WITH steps AS (
    SELECT game, seat, version, step, type, data, coalesce(card, data ->> 'via') AS power_card
    FROM facts WHERE type IN ('power_gained', 'power_ended', 'stolen', 'draw_began', 'kept')
)
SELECT game, seat,
       CASE power_card[1] WHEN 'K' THEN 'king' WHEN 'A' THEN 'ace' WHEN 'Q' THEN 'queen' ELSE 'joker' END AS power,
       last_value((data -> 'dealt')::BOOLEAN IGNORE NULLS)
           OVER (PARTITION BY game, seat, power_card ORDER BY version, step) AS dealt,
       (type = 'power_gained')::INTEGER AS powers,
       CASE type WHEN 'stolen' THEN json_array_length(data, 'cards')::INTEGER
                 WHEN 'draw_began' THEN (data -> 'count')::INTEGER END AS gained,
       CASE type WHEN 'kept' THEN json_array_length(data, 'cards') END AS kept,
       ((data ->> 'outcome') = 'used')::INTEGER AS used,
       ((data ->> 'outcome') = 'declined')::INTEGER AS declined,
       ((data ->> 'outcome') = 'no_target')::INTEGER AS no_target
FROM steps
WHERE power_card NOT IN ('pack', 'discard');
