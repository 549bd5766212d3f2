WITH piles AS (
    SELECT game, seat, protected, (protected > 0)::INTEGER AS jack_piles, 1 - jack_piles AS other_piles,
           jack_piles * led::INTEGER AS jack_leads, other_piles * led::INTEGER AS other_leads
    FROM domination_piles WHERE cards > 0
),
raids AS (
    SELECT game, target AS seat, (data -> 'protected')::INTEGER AS saved, (saved > 0)::INTEGER AS raids
    FROM facts WHERE type = 'stolen' AND (data ->> 'via') = 'JOKER'
)
SELECT counted.*, player_count
FROM (FROM piles UNION ALL BY NAME FROM raids) counted JOIN games USING (game)
