-- For each seat of a game and each card (or rank, suit or type): how often the seat drew it, against the odds.
--
--   expected = Σ p   and   variance = Σ p (1 − p)   over the seat's draws, with p = copies left ÷ cards left.
--
-- A copy adds 1 ÷ (cards left) to p at every draw until it leaves its pile, so Σ p is a running sum read off where
-- each copy leaves. Likewise for Σ p², since n² = 1 + 3 + … + (2n − 1): the copy that leaves when k are left
-- counts 2k − 1 times. So the work is linear in draws, with no join of draws and cards.
WITH known AS (SELECT game FROM games WHERE unnamed_draws = 0),
copies AS (
    SELECT game, shuffle, place, card, type, rank, suit,
           CASE WHEN NOT foreseen THEN seat END AS drawer, gained, opening, cards_left, early
    FROM draws SEMI JOIN known USING (game)
    UNION ALL BY NAME
    SELECT * FROM undrawn SEMI JOIN known USING (game)
),
drawers AS (SELECT DISTINCT game, shuffle, drawer AS seat, gained FROM copies WHERE drawer IS NOT NULL),
running AS MATERIALIZED (
    SELECT game, shuffle, place, card, type, rank, suit, d.seat, d.gained, opening, early,
           coalesce(c.drawer = d.seat AND c.gained = d.gained, false) AS mine,
           sum(if(mine AND early, 1 / cards_left, 0)) OVER so_far AS early_p,
           sum(if(mine AND early, 1 / (cards_left * cards_left), 0)) OVER so_far AS early_pp,
           sum(if(mine AND NOT early, 1 / cards_left, 0)) OVER so_far AS late_p,
           sum(if(mine AND NOT early, 1 / (cards_left * cards_left), 0)) OVER so_far AS late_pp
    FROM copies c JOIN drawers d USING (game, shuffle)
    WINDOW so_far AS (PARTITION BY game, shuffle, d.seat, d.gained ORDER BY place ROWS UNBOUNDED PRECEDING)
),
traits AS (
    SELECT 'card' AS trait, card AS value, * FROM running
    UNION ALL SELECT 'type', type, * FROM running
    UNION ALL SELECT 'rank', rank, * FROM running
    UNION ALL SELECT 'suit', suit, * FROM running
),
counted AS (
    SELECT *, 2 * row_number() OVER (PARTITION BY game, shuffle, seat, gained, trait, value ORDER BY place DESC) - 1 AS times
    FROM traits WHERE value IS NOT NULL
),
odds AS (
    SELECT trait, value, game, seat, gained,
           count_if(mine AND opening)::INTEGER AS opening_drawn,
           count_if(mine AND early)::INTEGER AS early_drawn,
           round(sum(early_p), 12) AS early_expected,
           round(sum(early_p - times * early_pp), 12) AS early_variance,
           count_if(mine AND NOT early)::INTEGER AS late_drawn,
           round(sum(late_p), 12) AS late_expected,
           round(sum(late_p - times * late_pp), 12) AS late_variance
    FROM counted GROUP BY ALL
),
played AS (UNPIVOT plays ON card, type, rank, suit INTO NAME trait VALUE value)
SELECT odds.*, played.game IS NOT NULL AS played
FROM odds LEFT JOIN (SELECT DISTINCT * FROM played) played USING (game, seat, trait, value)
ORDER BY trait, game
