-- name: domination_piles
-- For each round of Domination, each suit and each seat still in the game: its pile when the round was scored.
WITH suits AS (
    SELECT game, round, version,
           from_json(data, '{"leaders": ["INTEGER"], "points": "INTEGER", "counts": ["INTEGER"],
                             "protected": ["INTEGER"], "carried": ["INTEGER"]}') AS scored
    FROM facts WHERE type = 'suit_scored'
)
SELECT game, round, seat,
       scored.counts[seat + 1] AS cards, scored.protected[seat + 1] AS protected, scored.carried[seat + 1] AS carried,
       list_contains(scored.leaders, seat) AS led, if(led, scored.points, 0) AS points
FROM suits JOIN seats USING (game)
WHERE coalesce(version < left_version, true);
