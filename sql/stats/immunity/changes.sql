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
FROM rounds CROSS JOIN causes LEFT JOIN changes USING (game, seat, change, cause)
