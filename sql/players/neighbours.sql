-- The players among whom doubles of these are looked for: all of a small app's, and those nearest by name in a large one.
(SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND merged_into IS NULL
   AND name_key(name) = ANY (ARRAY(SELECT name_key(given) FROM unnest(%(names)s::text[]) given)) LIMIT %(each_way)s)
UNION
(SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND merged_into IS NULL
   AND lower(name) >= lower((%(names)s::text[])[1]) ORDER BY lower(name) LIMIT %(each_way)s)
UNION
(SELECT external_id, name FROM players WHERE app = %(app)s::uuid AND merged_into IS NULL
   AND lower(name) < lower((%(names)s::text[])[1]) ORDER BY lower(name) DESC LIMIT %(each_way)s)
