-- name: answer_request
UPDATE requests SET reply = %(reply)s WHERE request = %(request)s;

-- name: audited
-- What an audit needs beside the events, read without trusting any of them.
SELECT g.app::text, g.secret, g.seeds, g.card_set,
       (SELECT json_object_agg(holder, encode(digest, 'hex')) FROM tokens WHERE game = g.id),
       (SELECT to_json(s)::text FROM summaries s WHERE game = g.id),
       snapshots.version, snapshots.format, snapshots.state
FROM games g LEFT JOIN snapshots ON snapshots.game = g.id
WHERE g.id = %(game)s::uuid;

-- name: bodies
SELECT hash, body FROM events
WHERE game = %(game)s::uuid AND version > %(after)s AND version <= coalesce(%(to)s::integer, 2147483647)
ORDER BY version;

-- name: by_client_id
SELECT t.text, e.body FROM texts t JOIN events e USING (game, version)
WHERE t.game = %(game)s::uuid AND t.version <= %(to)s AND t.field = 'client_id' AND t.text = ANY (%(ids)s::text[])
ORDER BY t.version;

-- name: claim_request
-- The update changes nothing. It makes a racing retry wait for the first try, and return its row.
INSERT INTO requests (request, fingerprint) VALUES (%(request)s, %(fingerprint)s)
ON CONFLICT (request) DO UPDATE SET request = excluded.request
RETURNING fingerprint, reply;

-- name: entries
SELECT e.version, e.hash, e.body,
       (SELECT json_object_agg(t.field, json_build_object('text', t.text, 'salt', encode(t.salt, 'hex')) ORDER BY t.field)
        FROM texts t WHERE t.game = e.game AND t.version = e.version)::text
FROM events e
WHERE e.game = %(game)s::uuid AND e.version <= coalesce(%(to)s::integer, 2147483647)
ORDER BY e.version;

-- name: events
SELECT e.version, e.hash, e.body,
       (SELECT json_object_agg(t.field, t.text) FROM texts t WHERE t.game = e.game AND t.version = e.version),
       e.status, e.to_act
FROM events e
WHERE e.game = %(game)s::uuid AND e.version = ANY (%(versions)s::integer[]);

-- name: hash_at
SELECT e.hash FROM events e JOIN games g ON g.id = e.game
WHERE e.game = %(game)s::uuid AND e.version = %(version)s AND g.app = %(app)s::uuid;

-- name: last_position
SELECT max(position) FROM events;

-- name: load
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
LEFT JOIN LATERAL (SELECT version, hash FROM events WHERE game = g.id ORDER BY version DESC LIMIT 1) head ON true;

-- name: reasons
SELECT version, text FROM texts
WHERE game = %(game)s::uuid AND version = ANY (%(versions)s::integer[]) AND field = 'reason';

-- name: request
-- The command that used each of these idempotency keys: its last version, and the hashes of its events.
SELECT asked.number, used.*
FROM unnest(%(game)s::uuid[], %(request)s::bytea[]) WITH ORDINALITY asked (game, request, number),
LATERAL (
    SELECT first.fingerprint, max(e.version), array_agg(e.hash ORDER BY e.version)
    FROM events first
    JOIN events e ON e.game = first.game AND e.version >= first.version AND e.version < first.version + first.request_span
    WHERE first.game = asked.game AND first.request = asked.request
    GROUP BY first.fingerprint
) used;

-- name: since
-- For each of these games in memory, the hash at its own version, and the events that follow.
SELECT asked.number, e.hash, CASE WHEN e.version > asked.version THEN e.body END
FROM unnest(%(game)s::uuid[], %(version)s::integer[], %(to)s::integer[]) WITH ORDINALITY asked (game, version, last, number),
LATERAL (SELECT * FROM events WHERE game = asked.game AND version BETWEEN asked.version AND asked.last OFFSET 0) e
ORDER BY asked.number, e.version;

-- name: texts
SELECT version, field, seat, salt, text FROM texts WHERE game = %(game)s::uuid ORDER BY version, field;

-- name: texts_json
-- As one value, which a worker process can be handed at little cost.
SELECT coalesce(json_agg(json_build_array(version, field, text) ORDER BY version, field), '[]')::text
FROM texts WHERE game = %(game)s::uuid AND version > 1;

-- name: take_append_lock
SELECT take_append_lock();

-- name: append
SELECT append(%s::json, %s::jsonb)::text[];

-- name: count
SELECT (SELECT count(*) FROM games), (SELECT count(*) FROM events);

-- name: last_event
-- All that is needed to append to a game without its rules.
SELECT g.app::text, g.secret, g.seeds, e.version, e.body, e.hash,
       (SELECT hash FROM events WHERE game = g.id AND version = e.version - 1),
       e.status, e.to_act, e.progress, (SELECT to_jsonb(s) FROM summaries s WHERE game = g.id)
FROM games g, LATERAL (SELECT * FROM events WHERE game = g.id ORDER BY version DESC LIMIT 1) e
WHERE g.id = %(game)s::uuid;

-- name: not_installed
-- The stored games that are none of these kinds, by kind and package.
SELECT kind, body::json #>> '{move,package,name}', array_agg(s.game::text)
FROM summaries s JOIN events e ON e.game = s.game AND e.version = 1
WHERE kind <> ALL (%(kinds)s::text[]) AND result ->> 'title' IS NULL
GROUP BY 1, 2
ORDER BY 1, 2;

-- name: count_games
SELECT count(*) FROM games;
