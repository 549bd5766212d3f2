SELECT DISTINCT simulated, ruleset, data ->> 'cure' AS value
FROM facts JOIN games USING (game)
WHERE type = 'cured' AND value IS NOT NULL
