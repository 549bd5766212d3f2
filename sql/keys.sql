-- name: add_key
INSERT INTO keys (id, digest, role, name, app)
VALUES (%(id)s::uuid, %(digest)s, %(role)s, %(name)s, %(app)s::uuid)
ON CONFLICT (digest) DO NOTHING;

-- name: find_app
SELECT 1 FROM keys WHERE app = %(app)s::uuid LIMIT 1;

-- name: find_key
SELECT id::text, role, app::text FROM keys WHERE digest = %(digest)s AND revoked_at IS NULL;

-- name: find_token
SELECT asked.number, t.game::text, t.holder
FROM unnest(%(digest)s::bytea[]) WITH ORDINALITY asked (digest, number),
LATERAL (SELECT * FROM tokens WHERE digest = asked.digest OFFSET 0) t;

-- name: list_keys
SELECT id::text, role, name, app::text, created_at, revoked_at FROM keys ORDER BY created_at;

-- name: names
SELECT role || ':' || id, name FROM keys WHERE role || ':' || id = ANY (%(actors)s::text[]);

-- name: revoke_key
UPDATE keys SET revoked_at = coalesce(revoked_at, now()) WHERE id::text = %(id)s RETURNING digest;

-- name: revoke_by_name
UPDATE keys SET revoked_at = now() WHERE name = %s AND revoked_at IS NULL;

-- name: any_admin
SELECT FROM keys WHERE role = 'admin' AND revoked_at IS NULL;

-- name: lock
LOCK TABLE keys IN SHARE ROW EXCLUSIVE MODE;
