-- impact = Σ (copies drawn − copies expected) · (win − baseline) / Σ variance, over a seat's hands.
-- `card_odds` holds those sums for each seat; sql/lake/derived/card_odds.sql makes it from the draws.
-- The baseline depends on every game, so it is put in when the sums are merged: the numerator is lift − baseline · surplus.
WITH chosen AS NOT MATERIALIZED (
    FROM card_odds
    WHERE gained AND trait = CASE WHEN getvariable('by_type') THEN 'type' WHEN getvariable('by_rank') THEN 'rank'
                                  WHEN getvariable('by_suit') THEN 'suit' ELSE 'card' END
),
odds (game, seat, value, played, timing, opening, draws, expected_draws, variance) AS (
    SELECT game, seat, value, played::INTEGER, 'any', opening_drawn,
           early_drawn + late_drawn, early_expected + late_expected, early_variance + late_variance
    FROM chosen WHERE getvariable('by_timing') IS NULL
    UNION ALL
    SELECT game, seat, value, played::INTEGER, 'early', opening_drawn, early_drawn, early_expected, early_variance
    FROM chosen WHERE getvariable('by_timing')
    UNION ALL
    SELECT game, seat, value, played::INTEGER, 'late', 0, late_drawn, late_expected, late_variance
    FROM chosen WHERE getvariable('by_timing')
)
SELECT game, seat, value AS card, value AS type, value AS rank, value AS suit, timing,
       draws - expected_draws AS surplus, surplus * win AS lift, variance, draws,
       (opening > 0)::INTEGER AS seats_opening, seats_opening * win AS wins_opening,
       (draws > opening)::INTEGER AS seats_drawn, seats_drawn * win AS wins_drawn,
       (draws > 0)::INTEGER AS seats_in_hand, seats_in_hand * win AS wins_in_hand,
       (draws = 0)::INTEGER AS seats_not_seen, seats_not_seen * win AS wins_not_seen,
       played AS seats_played, played * win AS wins_played
FROM odds JOIN seats USING (game, seat)
WHERE expected_draws > 0
