-- What a review is made from: a game's events up to a version, a line each, its card set, and the last one's hash.
SELECT (SELECT convert_to(string_agg(body, E'\n' ORDER BY version), 'UTF8') FROM events WHERE game = g.id AND version <= last.version),
       (SELECT document FROM card_sets WHERE hash = g.card_set),
       last.version, last.hash
FROM games g JOIN events last ON last.game = g.id
WHERE g.id = %(game)s::uuid AND last.version = %(version)s
