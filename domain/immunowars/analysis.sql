-- name: co_infection
-- A seat is caught if its d6 and its modifier come to no more than the card's biohazard.
SELECT game, seat, card, (data -> 'biohazard')::INTEGER AS biohazard, (data -> 'modifier')::INTEGER AS modifier,
       1 AS rolls, (data -> 'caught')::BOOLEAN::INTEGER AS caught,
       least(greatest(biohazard - modifier, 0), 6) / 6 AS expected
FROM facts WHERE type = 'co_infection_rolled';

-- name: cures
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
LEFT JOIN cures USING (simulated, ruleset);

-- name: curing_cards
SELECT DISTINCT simulated, ruleset, data ->> 'cure' AS value
FROM facts JOIN games USING (game)
WHERE type = 'cured' AND value IS NOT NULL;

-- name: infections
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
FROM traced;

-- name: mass_mutation
-- The turn in which it begins counts as a mutated one, with all its damage.
WITH began AS (SELECT game, turn AS first_turn FROM facts WHERE type = 'mass_mutation_began'),
harm AS (
    SELECT game, sum((data -> 'amount')::INTEGER) FILTER (turn >= first_turn) AS damage_after,
           sum((data -> 'amount')::INTEGER) FILTER (turn < first_turn) AS damage_before
    FROM facts JOIN began USING (game) WHERE type = 'damaged' GROUP BY game
)
SELECT game, player_count, 1 AS one, (first_turn IS NOT NULL)::INTEGER AS mutated_games, first_turn,
       turns - first_turn + 1 AS turns_after, first_turn - 1 AS turns_before, damage_after, damage_before
FROM games LEFT JOIN began USING (game) LEFT JOIN harm USING (game);

-- name: vaccine_blocks
SELECT game, seat, card, data ->> 'cause' AS cause, 1 AS exposures, (type = 'vaccine_blocked')::INTEGER AS blocks
FROM facts WHERE type IN ('vaccine_blocked', 'infected');
