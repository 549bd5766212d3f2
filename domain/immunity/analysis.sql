-- name: changes
-- Immunity changes only by a card on a camp, so the event of each change also holds the `played` fact behind it.
WITH changes AS (
    SELECT game, c.seat, c.type[10:] AS change,
           if(p.seat = c.seat, 'own_', 'opponent_') || if(p.card = 'JOKER', 'joker', 'card') AS cause, count(*) AS times
    FROM facts c JOIN facts p USING (game, version)
    WHERE c.type IN ('immunity_gained', 'immunity_lost') AND p.type = 'played'
    GROUP BY ALL
),
causes (change, cause) AS (
    VALUES ('gained', 'opponent_card'), ('gained', 'opponent_joker'), ('gained', 'own_joker'),
           ('lost', 'own_card'), ('lost', 'own_joker'), ('lost', 'opponent_joker')
),
rounds AS (SELECT game, seat, count(*) AS seat_rounds FROM immunity_rounds GROUP BY ALL)
SELECT game, seat, change, cause, seat_rounds, coalesce(changes.times, 0) AS times,
       sum(coalesce(changes.times, 0)) OVER (PARTITION BY game, seat, change) AS changes
FROM rounds CROSS JOIN causes LEFT JOIN changes USING (game, seat, change, cause);

-- name: duration
-- A spell of immunity is lost, or lasts until its round ends or its seat leaves.
WITH changes AS (
    SELECT game, round, seat, count(*) FILTER (type = 'immunity_gained') AS spells,
           count(*) FILTER (type = 'immunity_lost') AS lost
    FROM facts WHERE type IN ('immunity_gained', 'immunity_lost') GROUP BY ALL
)
SELECT game, seat, round, player_count, spells, spells - lost AS unbroken_spells, immune_seat_turns
FROM changes JOIN immunity_rounds USING (game, round, seat) JOIN games USING (game);

-- name: jokers
WITH jokers AS (FROM facts WHERE card = 'JOKER' AND type IN ('drawn', 'taken', 'played')),
turned_up AS (SELECT game, seat, count(*) AS jokers FROM jokers WHERE type <> 'played' GROUP BY ALL),
played AS (
    SELECT game, seat,
           if(target = seat, 'own_', 'opponent_') || if((data -> 'sideways')::BOOLEAN, 'sideways', 'straight') AS use,
           count(*) AS times
    FROM jokers WHERE type = 'played' GROUP BY ALL
),
uses (use) AS (VALUES ('own_sideways'), ('own_straight'), ('opponent_sideways'), ('opponent_straight'), ('unplayed'))
SELECT game, seat, use, jokers,
       if(use = 'unplayed', jokers - coalesce(sum(played.times) OVER (PARTITION BY game, seat), 0), played.times) AS times
FROM turned_up CROSS JOIN uses LEFT JOIN played USING (game, seat, use);

-- name: rate
SELECT game, seat, round, seat_turns, immune_seat_turns, 1 AS seat_rounds, ever_immune::INTEGER AS immune_seat_rounds
FROM immunity_rounds;

-- name: rate_by_turn
-- `turn` is the mover's own, from 1 to 12 in each round, so that tables of every size line up.
WITH ends AS (
    SELECT game, f.round, f.version, t.seat_turn, (data -> 'immune')::INTEGER[] AS immune
    FROM facts f JOIN turns t USING (game, turn)
    WHERE type = 'turn_ended'
)
SELECT game, seat, round, seat_turn AS turn,
       count(*) AS seat_turns, count(*) FILTER (list_contains(immune, seat)) AS immune_seat_turns,
       1 AS seat_rounds, (immune_seat_turns > 0)::INTEGER AS immune_seat_rounds
FROM ends JOIN seats USING (game)
WHERE coalesce(version < left_version, true)
GROUP BY game, seat, round, seat_turn;

-- name: targets
WITH played AS (SELECT game, seat, target, count(*) AS cards FROM facts WHERE type = 'played' GROUP BY ALL),
movers AS (SELECT game, seat, sum(cards) AS all_cards FROM played GROUP BY ALL),
targets AS (SELECT game, seat AS target, player AS opponent FROM seats)
SELECT game, seat, player_count, target, opponent, cards, all_cards
FROM movers JOIN targets USING (game) LEFT JOIN played USING (game, seat, target) JOIN games USING (game);

-- name: waste
WITH moved AS (
    SELECT game, round, seat,
           count(*) FILTER (type = 'wasted') AS wasted,
           count(*) FILTER (type IN ('drawn', 'taken')) AS jokers,
           count(*) FILTER (type = 'played') AS recovered
    FROM facts
    WHERE type = 'wasted' OR (type IN ('drawn', 'taken') AND card = 'JOKER')
       OR (type = 'played' AND contains(data, '"from":"waste"'))
    GROUP BY ALL
)
SELECT game, seat, round, player_count, 1 AS seat_rounds, wasted, recovered,
       wasted + jokers AS arrived, wasted + jokers - recovered AS left_over
FROM immunity_rounds LEFT JOIN moved USING (game, round, seat) JOIN games USING (game);

-- name: wins
WITH time_immune AS (
    SELECT game, seat, least(5 * sum(immune_seat_turns) // sum(seat_turns), 4) AS fifth
    FROM immunity_rounds GROUP BY ALL HAVING sum(seat_turns) > 0
)
SELECT game, seat, player_count, format('{}-{}%', 20 * fifth::INTEGER, 20 * fifth::INTEGER + 20) AS time_immune,
       win AS wins, 1 AS seats
FROM time_immune JOIN seats USING (game, seat) JOIN games USING (game);
