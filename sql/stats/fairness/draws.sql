-- `expected` is the sum, over a seat's draws, of the chance that each would be this card.
SELECT game, seat, value AS card, value AS type, value AS rank, value AS suit,
       early_drawn + late_drawn AS times, early_expected + late_expected AS expected
FROM card_odds
WHERE early_expected + late_expected > 0
  AND trait = CASE WHEN getvariable('by_type') THEN 'type' WHEN getvariable('by_rank') THEN 'rank'
                   WHEN getvariable('by_suit') THEN 'suit' ELSE 'card' END
