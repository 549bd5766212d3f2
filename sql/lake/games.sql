-- Whole games, each up to a version. The bodies come as one value, a line each: far cheaper than a row each.
SELECT g.id::text, wanted.number, g.app::text, g.imported, g.tags,
       ARRAY(SELECT player::text FROM seats WHERE game = g.id ORDER BY seat),
       (SELECT document FROM card_sets WHERE hash = g.card_set),
       (SELECT convert_to(string_agg(body, E'\n' ORDER BY version), 'UTF8')
        FROM events WHERE game = g.id AND version <= wanted.version)
FROM unnest(%(games)s::uuid[], %(numbers)s::bigint[], %(versions)s::integer[]) wanted (game, number, version)
JOIN games g ON g.id = wanted.game
ORDER BY wanted.number
