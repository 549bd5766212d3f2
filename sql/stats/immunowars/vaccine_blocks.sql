SELECT game, seat, card, data ->> 'cause' AS cause, 1 AS exposures, (type = 'vaccine_blocked')::INTEGER AS blocks
FROM facts WHERE type IN ('vaccine_blocked', 'infected')
