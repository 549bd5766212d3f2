-- name: card_odds
-- For each seat of a game and each card (or rank, suit or type): how often the seat drew it, against the odds.
--
--   expected = Σ chance · k   and   variance = Σ (linear · k + quadratic · k²)   over the seat's hands,
--
-- with k copies left in the pile (see projections/hands.py). A copy counts in every hand until it leaves its pile, so
-- these are running sums, read off where each copy leaves. As k² = 1 + 3 + … + (2k − 1), the copy that leaves when k are
-- left counts 2k − 1 times. So the work is linear in draws, with no join of draws and cards.
WITH known AS (SELECT game FROM games WHERE unnamed_draws = 0),
counted_hands AS MATERIALIZED (FROM hands SEMI JOIN known USING (game) WHERE NOT foreseen),
copies AS (
    SELECT game, d.shuffle, redrawn, card, type, rank, suit, hand, last_of_deal,
           d.seat AS drawer, d.gained, d.foreseen, opening, d.early
    FROM draws d JOIN hands USING (game, hand)
    UNION ALL BY NAME
    FROM undrawn
),
drawers AS (SELECT DISTINCT game, shuffle, redrawn, seat, gained FROM counted_hands),
-- A seat's own card leaves the pile with its hand. Another seat's leaves at the end of the deal.
steps AS (
    SELECT game, shuffle, redrawn, d.seat, d.gained, card, type, rank, suit, opening, early,
           if(drawer = d.seat, hand, last_of_deal) AS hand,
           coalesce(drawer = d.seat AND c.gained = d.gained AND NOT foreseen, false) AS mine
    FROM copies c JOIN drawers d USING (game, shuffle, redrawn)
    UNION ALL BY NAME
    SELECT game, shuffle, redrawn, seat, gained, early, hand, chance, linear, quadratic FROM counted_hands
),
running AS MATERIALIZED (
    SELECT game, shuffle, redrawn, hand, card, type, rank, suit, seat, gained, opening, early, mine,
           sum(if(card IS NULL AND early, chance, 0)) OVER so_far AS early_chance,
           sum(if(card IS NULL AND early, linear, 0)) OVER so_far AS early_linear,
           sum(if(card IS NULL AND early, quadratic, 0)) OVER so_far AS early_quadratic,
           sum(if(card IS NULL AND NOT early, chance, 0)) OVER so_far AS late_chance,
           sum(if(card IS NULL AND NOT early, linear, 0)) OVER so_far AS late_linear,
           sum(if(card IS NULL AND NOT early, quadratic, 0)) OVER so_far AS late_quadratic
    FROM steps
    WINDOW so_far AS (PARTITION BY game, shuffle, redrawn, seat, gained ORDER BY hand, card NULLS FIRST ROWS UNBOUNDED PRECEDING)
    QUALIFY card IS NOT NULL
),
traits AS (
    SELECT 'card' AS trait, card AS value, * FROM running
    UNION ALL SELECT 'type', type, * FROM running
    UNION ALL SELECT 'rank', rank, * FROM running
    UNION ALL SELECT 'suit', suit, * FROM running
),
counted AS (
    SELECT *, 2 * row_number() OVER (PARTITION BY game, shuffle, redrawn, seat, gained, trait, value ORDER BY hand DESC) - 1 AS times
    FROM traits WHERE value IS NOT NULL
),
odds AS (
    SELECT trait, value, game, seat, gained,
           count_if(mine AND opening)::INTEGER AS opening_drawn,
           count_if(mine AND early)::INTEGER AS early_drawn,
           round(sum(early_chance), 12) AS early_expected,
           round(sum(early_linear + times * early_quadratic), 12) AS early_variance,
           count_if(mine AND NOT early)::INTEGER AS late_drawn,
           round(sum(late_chance), 12) AS late_expected,
           round(sum(late_linear + times * late_quadratic), 12) AS late_variance
    FROM counted GROUP BY ALL
),
played AS (UNPIVOT plays ON card, type, rank, suit INTO NAME trait VALUE value)
SELECT odds.*, played.game IS NOT NULL AS played
FROM odds LEFT JOIN (SELECT DISTINCT * FROM played) played USING (game, seat, trait, value)
ORDER BY trait, game;
