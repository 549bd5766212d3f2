-- name: dice
WITH rolled AS (
    SELECT game, seat, (data -> 'sides')::INTEGER AS sides, data ->> 'why' AS purpose,
           list((data -> 'value')::INTEGER) AS shown
    -- A game may have a fact of its own by this name.
    FROM facts WHERE type = 'rolled' AND json_keys(data) @> ['seat', 'sides', 'value', 'why'] GROUP BY ALL
),
faces AS (SELECT *, unnest(generate_series(1, sides))::INTEGER AS face FROM rolled)
SELECT game, seat, sides, purpose, face, if(2 * face <= sides, 'low', 'high') AS half,
       len(list_filter(shown, lambda value: value = face)) AS times, len(shown) / sides AS expected
FROM faces;

-- name: draws
-- `expected` is the sum, over a seat's draws, of the chance that each would be this card.
SELECT game, seat, value AS card, value AS type, value AS rank, value AS suit,
       early_drawn + late_drawn AS times, early_expected + late_expected AS expected
FROM card_odds
WHERE early_expected + late_expected > 0
  AND trait = CASE WHEN getvariable('by_type') THEN 'type' WHEN getvariable('by_rank') THEN 'rank'
                   WHEN getvariable('by_suit') THEN 'suit' ELSE 'card' END;
