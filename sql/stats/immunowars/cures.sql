-- A case runs from a seat's being infected until it is cured, recovers, dies, or catches the same card afresh.
WITH steps AS (
    SELECT game, seat, card, type, data ->> 'cure' AS cured_by, (data -> 'infection')::INTEGER AS infection,
           count_if(type = 'infected') OVER (PARTITION BY game, seat, infection ORDER BY version, step) AS bout
    FROM facts WHERE type IN ('infected', 'counted_down', 'cured', 'recovered')
),
cases AS MATERIALIZED (
    SELECT game, seat, card, infection, bout, any_value(cured_by) AS cured_by,
           count_if(type = 'recovered') AS recovered, count_if(type = 'counted_down') AS countdowns,
           bout = max(bout) OVER (PARTITION BY game, seat, infection) AS is_last
    FROM steps GROUP BY game, seat, card, infection, bout
),
deaths AS (SELECT game, seat, true AS dead FROM facts WHERE type = 'died'),
-- With `by=cure` each case is set against every cure of its ruleset, so that all cures have the same denominator.
cures AS (SELECT simulated, ruleset, value AS cure FROM split_values)
SELECT game, seat, card, cure, 1 AS cases, recovered,
       (cured_by = coalesce(cure, cured_by))::INTEGER AS cured, cured * countdowns AS countdowns_before_cure,
       (dead AND is_last AND cured_by IS NULL AND recovered = 0)::INTEGER AS died
FROM cases JOIN games USING (game) LEFT JOIN deaths USING (game, seat)
LEFT JOIN cures USING (simulated, ruleset)
