WITH time_immune AS (
    SELECT game, seat, least(5 * sum(immune_seat_turns) // sum(seat_turns), 4) AS fifth
    FROM immunity_rounds GROUP BY ALL HAVING sum(seat_turns) > 0
)
SELECT game, seat, player_count, format('{}-{}%', 20 * fifth::INTEGER, 20 * fifth::INTEGER + 20) AS time_immune,
       win AS wins, 1 AS seats
FROM time_immune JOIN seats USING (game, seat) JOIN games USING (game)
