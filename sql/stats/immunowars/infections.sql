-- All that an infection card does, also to the seats that it spreads to, goes to the seat that played it.
WITH attacks AS MATERIALIZED (
    SELECT game, seat, card, data ->> 'kind' AS kind, 1 AS attacks, (data -> 'atp')::INTEGER AS atp
    FROM facts WHERE type = 'played' AND (data ->> 'kind') IN ('bacteria', 'virus')
),
cases AS (
    SELECT game, card, 1 AS cases,
           first((data -> 'source')::INTEGER)
               OVER (PARTITION BY game, (data -> 'infection')::INTEGER ORDER BY version, step) AS seat
    FROM facts WHERE type = 'infected'
),
harm AS (
    SELECT game, card, coalesce((data ->> 'by')::INTEGER, seat) AS seat,
           CASE type WHEN 'damaged' THEN (data -> 'amount')::INTEGER END AS damage,
           CASE type WHEN 'armour_damaged' THEN (data -> 'amount')::INTEGER END AS armour_damage,
           (type = 'died')::INTEGER AS kills
    FROM facts WHERE type IN ('damaged', 'armour_damaged', 'died')
)
SELECT game, seat, card, type, attacks, atp, cases, damage, armour_damage, kills
FROM (FROM attacks UNION ALL BY NAME FROM cases UNION ALL BY NAME FROM harm)
JOIN (SELECT DISTINCT game, card, kind AS type FROM attacks) USING (game, card)
