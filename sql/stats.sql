-- name: card_impact
-- impact = Σ (copies drawn − copies expected) · (win − baseline) / Σ variance, over a seat's hands.
-- `card_odds` holds those sums for each seat; sql/lake/derived.sql makes it from the draws.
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
WHERE expected_draws > 0;

-- name: comebacks
WITH won AS (SELECT game, player_count, cooperative, winners, turns FROM games WHERE len(winners) > 0 AND turns > 1),
rivals AS (
    SELECT game, list_max([standings[winner + 1] FOR winner IN winners]) AS winner_stood,
           winner_stood < list_max(standings) AS behind,
           behind AND winner_stood = list_min(standings) AS far_behind
    FROM won JOIN turns t USING (game)
    WHERE NOT cooperative AND t.turn = won.turns // 2 + 1
),
teams AS (
    SELECT game, arg_min(list_sum(standings), turn) AS at_start, min(list_sum(standings)) AS lowest,
           2 * lowest <= at_start AS behind, 4 * lowest <= at_start AS far_behind
    FROM won JOIN turns USING (game)
    WHERE cooperative
    GROUP BY game
)
SELECT game, player_count, 1 AS one, behind::INTEGER AS comebacks, far_behind::INTEGER AS deep_comebacks
FROM won JOIN (FROM rivals UNION ALL BY NAME FROM teams) USING (game);

-- name: disputes
SELECT game, 1 AS one, undos, corrections, proposals, rulings, adjustments, undone_moves,
       moves + undone_moves AS entered_moves,
       (undos + corrections > 0)::INTEGER AS games_with_undo,
       (undos + corrections + proposals + rulings + adjustments > 0)::INTEGER AS games_with_dispute
FROM games;

-- name: endings
-- Each game is set against every ending, so that all endings have the same denominator.
SELECT game, ending AS ended, 1 AS one, (games.ended = ending)::INTEGER AS games_ended_so
FROM games, unnest(['played_out', 'resignation', 'forfeit', 'time', 'result_only', 'turn_cap', 'abandoned']) ways (ending);

-- name: game_length
SELECT game, player_count, rounds, 1 AS one, turns, moves,
       (NOT simulated AND NOT imported AND finished_at >= started_at)::INTEGER AS timed,
       timed * (epoch(finished_at) - epoch(started_at)) / 60 AS minutes
FROM games;

-- name: less_luck
-- Follows `WITH plain AS (card_impact)`. The chance before each hand and the luck after it take the baseline's place.
SELECT plain.* REPLACE (lift - CASE timing WHEN 'early' THEN early WHEN 'late' THEN late ELSE early + late END AS lift,
                        0 AS surplus)
FROM plain JOIN luck_offsets o ON o.game = plain.game AND o.seat = plain.seat AND o.value = plain.card;

-- name: luck_offsets
-- From the lines of the variable `weighed`: see `Offsets` in projections/weighing.py.
SELECT game, unnest(o.seat) AS seat, unnest(o.value) AS value, unnest(o.early) AS early, unnest(o.late) AS late
FROM (SELECT game, from_json(offsets, '{"seat": ["INTEGER"], "value": ["VARCHAR"], "early": ["DOUBLE"], "late": ["DOUBLE"]}') AS o
      FROM games JOIN weighed USING (id));

-- name: score_spread
-- Among the sides that stayed to the end, where at least two did. Where the lowest score wins, `standing` is its negative.
WITH sides AS (SELECT game, any_value(standing) AS standing FROM seats GROUP BY game, side HAVING count(left_how) = 0),
finals AS (SELECT game, list(standing ORDER BY standing DESC) AS standings FROM sides GROUP BY game)
SELECT game, player_count, rounds, 1 AS one,
       standings[1] - standings[-1] AS first_to_last,
       standings[1] - standings[2] AS first_to_second,
       if(lowest_wins, -1, 1) * list_avg(standings) AS average
FROM games JOIN finals USING (game)
WHERE len(standings) > 1;

-- name: seat_advantage
SELECT game, seat, player_count, win AS wins, 1 AS seats
FROM games JOIN seats USING (game);

-- name: turn_order
SELECT game, seat, player_count, turn_order, win AS wins, 1 AS seats
FROM games JOIN seats USING (game)
WHERE turn_order IS NOT NULL;
