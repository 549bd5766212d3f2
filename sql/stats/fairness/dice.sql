WITH rolled AS (
    SELECT game, seat, (data -> 'sides')::INTEGER AS sides, data ->> 'why' AS purpose,
           list((data -> 'value')::INTEGER) AS shown
    -- A game may have a fact of its own by this name.
    FROM facts WHERE type = 'rolled' AND json_keys(data) @> ['seat', 'sides', 'value', 'why'] GROUP BY ALL
),
faces AS (SELECT *, unnest(generate_series(1, sides))::INTEGER AS face FROM rolled)
SELECT game, seat, sides, purpose, face, if(2 * face <= sides, 'low', 'high') AS half,
       len(list_filter(shown, lambda value: value = face)) AS times, len(shown) / sides AS expected
FROM faces
