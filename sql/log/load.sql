-- All that a game in memory is made from. One statement, so that it is of one moment.
SELECT g.app::text, g.secret, g.seeds, g.card_set,
       (SELECT body FROM events WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(field, text) FROM texts WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(holder, encode(digest, 'hex')) FROM tokens WHERE game = g.id),
       head.version, head.hash, s.format, s.state,
       ARRAY(SELECT body FROM events WHERE game = g.id AND version > coalesce(s.version, 0) ORDER BY version LIMIT %(tail)s)
FROM games g
LEFT JOIN snapshots s ON s.game = g.id
LEFT JOIN LATERAL (SELECT version, hash FROM events WHERE game = g.id ORDER BY version DESC LIMIT 1) head ON true
WHERE g.id = %(game)s::uuid
