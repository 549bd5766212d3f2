-- All that each of these games in memory is made from. One statement, so that it is of one moment.
-- In a grouped query `OFFSET 0` keeps each look-up on its index, whatever the planner thinks of the table's size.
SELECT asked.number, g.app::text, g.secret, g.seeds, g.card_set,
       (SELECT body FROM events WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(field, text) FROM texts WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(holder, encode(digest, 'hex')) FROM tokens WHERE game = g.id),
       head.version, head.hash, s.format, s.state,
       ARRAY(
           SELECT body FROM events WHERE game = g.id AND version > coalesce(s.version, 0) ORDER BY version LIMIT asked.tail
       )
FROM unnest(%(game)s::uuid[], %(tail)s::integer[]) WITH ORDINALITY asked (game, tail, number)
CROSS JOIN LATERAL (SELECT * FROM games WHERE id = asked.game OFFSET 0) g
LEFT JOIN LATERAL (SELECT * FROM snapshots WHERE game = g.id OFFSET 0) s ON true
LEFT JOIN LATERAL (SELECT version, hash FROM events WHERE game = g.id ORDER BY version DESC LIMIT 1) head ON true
