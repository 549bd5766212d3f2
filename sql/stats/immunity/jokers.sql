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
FROM turned_up CROSS JOIN uses LEFT JOIN played USING (game, seat, use)
