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
FROM won JOIN (FROM rivals UNION ALL BY NAME FROM teams) USING (game)
