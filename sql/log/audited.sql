-- What an audit needs beside the events, read without trusting any of them.
SELECT g.app::text, g.secret, g.seeds, g.card_set,
       (SELECT json_object_agg(holder, encode(digest, 'hex')) FROM tokens WHERE game = g.id),
       (SELECT to_json(s)::text FROM summaries s WHERE game = g.id),
       snapshots.version, snapshots.format, snapshots.state
FROM games g LEFT JOIN snapshots ON snapshots.game = g.id
WHERE g.id = %(game)s::uuid
