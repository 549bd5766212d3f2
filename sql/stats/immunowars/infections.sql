-- All that an infection card does, also to the seats that it spreads to, goes to the seat that played it.
-- Co-infection can bring it back to that very seat, so harm to rivals is also counted apart.
WITH steps AS MATERIALIZED (
    SELECT game, version, step, type AS fact, seat, card, data, (data -> 'infection')::INTEGER AS infection
    FROM facts
    WHERE type IN ('infected', 'counted_down', 'damaged', 'armour_damaged', 'died')
       OR type = 'played' AND (data ->> 'kind') IN ('bacteria', 'virus')
),
-- An infection follows its attack at once, and harm follows the Countdown of the infection that does it.
linked AS MATERIALIZED (
    SELECT *, last_value(if(fact = 'played', data, NULL) IGNORE NULLS) OVER so_far AS last_attack,
           last_value(infection IGNORE NULLS) OVER so_far AS last_infection
    FROM steps WINDOW so_far AS (PARTITION BY game, card ORDER BY version, step)
),
origins AS (
    SELECT game, infection AS last_infection, arg_min(last_attack, [version, step]) AS first_attack
    FROM linked WHERE fact = 'infected' GROUP BY ALL
),
traced AS (
    SELECT game, card, fact, seat AS hit, (data -> 'amount')::INTEGER AS amount,
           if(fact = 'played', last_attack, coalesce(first_attack, last_attack)) AS attack
    FROM linked LEFT JOIN origins USING (game, last_infection)
    WHERE last_attack IS NOT NULL AND fact <> 'counted_down'
)
SELECT game, (attack -> 'seat')::INTEGER AS seat, card, attack ->> 'kind' AS type,
       (attack -> 'ability')::INTEGER AS ability, (attack -> 'atp')::INTEGER AS atp,
       (hit <> seat)::INTEGER AS on_rival,
       (fact = 'played')::INTEGER AS attacks, attacks * atp AS atp_spent,
       (fact = 'infected')::INTEGER AS cases, on_rival * cases AS rival_cases,
       if(fact = 'damaged', amount, 0) AS damage, on_rival * damage AS rival_damage, damage - rival_damage AS own_damage,
       if(fact = 'armour_damaged', amount, 0) AS armour_damage,
       (fact = 'died')::INTEGER AS kills, on_rival * kills AS rival_kills
FROM traced
