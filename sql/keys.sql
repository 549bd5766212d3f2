-- name: add_key
INSERT INTO keys (id, digest, role, name, app, parent)
VALUES (%(id)s::uuid, %(digest)s, %(role)s, %(name)s, %(app)s::uuid, %(parent)s::uuid)
ON CONFLICT (digest) DO NOTHING;

-- name: find_app
SELECT 1 FROM keys WHERE app = %(app)s::uuid LIMIT 1;

-- name: find_key
SELECT id::text, role, app::text, masked_proof, sha256(secret || uuid_send(app)), had_own_scope
FROM keys, idempotency_secret
WHERE digest = %(digest)s AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now());

-- name: served_in_own_scope
SELECT asked.number
FROM unnest(%(request)s::bytea[], %(game)s::uuid[], %(share)s::uuid[]) WITH ORDINALITY asked (request, game, share, number)
WHERE EXISTS (SELECT FROM events WHERE game = asked.game AND request = asked.request OFFSET 0)
   OR EXISTS (SELECT FROM own_scope_creations WHERE request = asked.request OFFSET 0)
   OR EXISTS (SELECT FROM requests WHERE request = asked.request OFFSET 0)
   OR EXISTS (SELECT FROM shares WHERE id = asked.share OFFSET 0);

-- name: rotate
-- Adds the heir, and gives the digests of the keys that it replaces. Only the last of those has a grace period.
WITH heir AS (
    INSERT INTO keys (id, digest, role, name, app, parent, masked_proof, had_own_scope)
    SELECT %(id)s::uuid, %(digest)s, role, name, app, id, %(masked_proof)s, had_own_scope
    FROM keys WHERE id = %(parent)s::uuid AND heir IS NULL AND revoked_at IS NULL
    RETURNING id, parent
)
UPDATE keys k SET heir = heir.id, expires_at = CASE
    WHEN k.id = heir.parent THEN now() + make_interval(secs => %(grace_s)s) ELSE least(k.expires_at, now())
END
FROM heir WHERE heir.parent IN (k.id, k.heir)
RETURNING k.digest;

-- name: describe
SELECT role, name, app::text FROM keys WHERE id = %(id)s::uuid;

-- name: find_token
SELECT asked.number, t.game::text, t.holder
FROM unnest(%(digest)s::bytea[]) WITH ORDINALITY asked (digest, number),
LATERAL (SELECT * FROM tokens WHERE digest = asked.digest OFFSET 0) t;

-- name: list_keys
SELECT id::text, role, name, app::text, created_at, revoked_at, parent::text, expires_at FROM keys ORDER BY created_at;

-- name: names
SELECT role || ':' || id, name FROM keys WHERE role || ':' || id = ANY (%(actors)s::text[]);

-- name: revoke_key
-- The keys that it has replaced go with it.
WITH RECURSIVE chosen AS (
    SELECT id FROM keys WHERE id::text = %(id)s
    UNION SELECT k.id FROM keys k JOIN chosen ON k.parent = chosen.id WHERE %(descendants)s
)
UPDATE keys SET revoked_at = coalesce(revoked_at, now())
WHERE id IN (TABLE chosen) OR heir IN (TABLE chosen)
RETURNING digest;

-- name: revoke_by_name
UPDATE keys SET revoked_at = now() WHERE name = %s AND revoked_at IS NULL;

-- name: any_admin
SELECT FROM keys WHERE role = 'admin' AND revoked_at IS NULL AND heir IS NULL;

-- name: lock
LOCK TABLE keys IN SHARE ROW EXCLUSIVE MODE;
