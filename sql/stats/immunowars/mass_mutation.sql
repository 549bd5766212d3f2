-- The turn in which it begins counts as a mutated one, with all its damage.
WITH began AS (SELECT game, turn AS first_turn FROM facts WHERE type = 'mass_mutation_began'),
harm AS (
    SELECT game, sum((data -> 'amount')::INTEGER) FILTER (turn >= first_turn) AS damage_after,
           sum((data -> 'amount')::INTEGER) FILTER (turn < first_turn) AS damage_before
    FROM facts JOIN began USING (game) WHERE type = 'damaged' GROUP BY game
)
SELECT game, player_count, 1 AS one, (first_turn IS NOT NULL)::INTEGER AS mutated_games, first_turn,
       turns - first_turn + 1 AS turns_after, first_turn - 1 AS turns_before, damage_after, damage_before
FROM games LEFT JOIN began USING (game) LEFT JOIN harm USING (game)
