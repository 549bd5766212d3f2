-- Every card id that the set has ever had, as it stands in the nearest version: an earlier one if there is one.
SELECT DISTINCT ON (card ->> 'id') version, card::text
FROM card_sets, json_array_elements(document::json -> 'cards') AS card
WHERE listed AND name = %(name)s
ORDER BY card ->> 'id', version > %(version)s, abs(version - %(version)s)
