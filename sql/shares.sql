-- name: add
-- A retry has the same id, and gets the first try's row. No row comes back if the maker has too many.
WITH added AS (
    INSERT INTO shares (id, digest, app, subject, query, maker, maker_digest, masked_proof)
    SELECT %(id)s::uuid, %(digest)s::bytea, %(app)s::uuid, %(subject)s::text, %(query)s::jsonb, %(maker)s::text,
           %(maker_digest)s::bytea, %(masked_proof)s::bytea
    WHERE (SELECT count(*) FROM shares
           WHERE app = %(app)s::uuid AND subject = %(subject)s::text AND maker = %(maker)s::text
             AND (revoked_at IS NULL OR created_at > now() - interval '1 day')) < %(most)s::integer
       OR EXISTS (SELECT FROM shares WHERE id = %(id)s::uuid)
    ON CONFLICT (id) DO UPDATE SET id = excluded.id
    RETURNING maker, created_at, query
)
SELECT maker, created_at, query FROM added;

-- name: delete
DELETE FROM shares WHERE id = ANY (%(ids)s::uuid[]);

-- name: find
SELECT asked.number, s.id::text, s.app::text, s.subject, s.query
FROM unnest(%(digest)s::bytea[]) WITH ORDINALITY asked (digest, number),
LATERAL (SELECT * FROM live_shares WHERE digest = asked.digest OFFSET 0) s;

-- name: list
SELECT id::text, maker, created_at, query, digest, masked_proof FROM live_shares
WHERE app = %(app)s::uuid AND subject = %(subject)s::text AND (%(maker)s::text IS NULL OR maker = %(maker)s::text)
ORDER BY created_at, id;

-- name: revoke
UPDATE shares SET revoked_at = coalesce(revoked_at, now())
WHERE id = %(id)s::uuid AND app = %(app)s::uuid AND subject = %(subject)s::text
  AND (%(maker)s::text IS NULL OR maker = %(maker)s::text)
RETURNING digest;

-- name: tags
-- Each tag that a share of this app asks for. Revoked shares keep theirs too.
SELECT DISTINCT id::text, tag
FROM shares, jsonb_array_elements_text(coalesce(query -> 'tag', '[]') || coalesce(query -> 'every_tag', '[]')) tag
WHERE app = %(app)s::uuid;
