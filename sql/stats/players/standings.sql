-- How often each player took each place, and with how many sides. A seat that forfeited earns nothing, nor does a team
-- that lost a cooperative game, and a side that earns nothing comes last. An erased player keeps their place, and has no row.
WITH seated AS (
    SELECT game, side, player, score, win, final_place, lowest_wins,
           left_how IS DISTINCT FROM 'forfeited' AND (win > 0 OR NOT cooperative) AS earns
    FROM games JOIN seats USING (game)
), sides AS (
    SELECT game, side, rank() OVER (PARTITION BY game ORDER BY NOT bool_or(earns), min(final_place)) AS place
    FROM seated GROUP BY game, side
), placed AS (
    SELECT *, count(*) OVER (PARTITION BY game, place) AS tied FROM sides
)
SELECT player, earns, place, tied, win, count(*), sum(score), lowest_wins
FROM seated JOIN placed USING (game, side) WHERE player IS NOT NULL
GROUP BY ALL
