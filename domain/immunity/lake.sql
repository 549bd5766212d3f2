-- name: immunity_rounds
-- For each seat and round of Immunity: the ends of turns at which the seat was counted, and those at which it was immune.
WITH ends AS (
    SELECT game, round, version, (data -> 'immune')::INTEGER[] AS immune FROM facts WHERE type = 'turn_ended'
),
rounds AS (SELECT game, round, min(version) AS began FROM facts WHERE type = 'round_began' GROUP BY ALL),
gains AS (SELECT DISTINCT game, round, seat FROM facts WHERE type = 'immunity_gained')
SELECT game, round, seat,
       count(ends.version)::INTEGER AS seat_turns,
       count(*) FILTER (list_contains(immune, seat))::INTEGER AS immune_seat_turns,
       bool_or(gains.game IS NOT NULL) AS ever_immune
FROM (
    SELECT game, round, seat, left_version FROM rounds JOIN seats USING (game) WHERE coalesce(left_version >= began, true)
) present
LEFT JOIN gains USING (game, round, seat)
LEFT JOIN (SELECT game AS of_game, round AS of_round, version, immune FROM ends) ends
       ON of_game = present.game AND of_round = present.round AND ends.version < coalesce(left_version, 2147483647)
GROUP BY ALL;
