-- A spell of immunity is lost, or lasts until its round ends or its seat leaves.
WITH changes AS (
    SELECT game, round, seat, count(*) FILTER (type = 'immunity_gained') AS spells,
           count(*) FILTER (type = 'immunity_lost') AS lost
    FROM facts WHERE type IN ('immunity_gained', 'immunity_lost') GROUP BY ALL
)
SELECT game, seat, round, player_count, spells, spells - lost AS unbroken_spells, immune_seat_turns
FROM changes JOIN immunity_rounds USING (game, round, seat) JOIN games USING (game)
