-- How often each player took each place, and with how many others. A seat that forfeited comes after all the rest,
-- and earns nothing; nor does a team that lost a cooperative game. An erased player keeps their place, and has no row.
WITH ordered AS (
    SELECT game, player, score, win, coalesce(left_how = 'forfeited', false) AS forfeited,
           NOT forfeited AND (win > 0 OR NOT cooperative) AS earns,
           rank() OVER (PARTITION BY game ORDER BY NOT earns, place) AS own_place
    FROM games JOIN seats USING (game) JOIN placings USING (game, seat)
), placed AS (
    SELECT *, count(*) OVER (PARTITION BY game, own_place) AS tied FROM ordered
)
SELECT player, earns, own_place, tied, win, count(*), sum(score)
FROM placed WHERE player IS NOT NULL
GROUP BY ALL
