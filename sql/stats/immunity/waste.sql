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
FROM immunity_rounds LEFT JOIN moved USING (game, round, seat) JOIN games USING (game)
