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
GROUP BY game, seat, round, seat_turn
