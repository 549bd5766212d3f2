-- name: games
-- Of any app. `trigrams` only narrows the terms that the pattern is tried on, and is null if it cannot.
SELECT game::text
FROM (
    SELECT term FROM search_terms
    WHERE (%(trigrams)s::text[] IS NULL OR trigrams @> %(trigrams)s::text[]) AND term ~ %(pattern)s::text
    OFFSET 0
) found,
LATERAL (SELECT games_with_term FROM games_with_term(term) OFFSET 0) own (game)
LIMIT %(limit)s;
