-- name: add_key
INSERT INTO signing_keys (id, public, private) VALUES (%(id)s, %(public)s, %(private)s);

-- name: current_key
SELECT id, private FROM signing_keys WHERE private IS NOT NULL;

-- name: delete_key
DELETE FROM signing_keys WHERE id = %(id)s RETURNING id;

-- name: event
SELECT e.hash, g.imported FROM events e JOIN games g ON g.id = e.game
WHERE e.game = %(game)s::uuid AND e.version = %(version)s;

-- name: public_keys
SELECT id, public FROM signing_keys ORDER BY created_at DESC;

-- name: retire_key
UPDATE signing_keys SET private = NULL WHERE private IS NOT NULL;

-- name: lock_keys
LOCK TABLE signing_keys IN SHARE ROW EXCLUSIVE MODE;
