-- A retry has the same id, and gets the first try's row. No row comes back if the maker has too many.
WITH added AS (
    INSERT INTO shares (id, digest, app, subject, query, maker, maker_digest)
    SELECT %(id)s::uuid, %(digest)s::bytea, %(app)s::uuid, %(subject)s::text, %(query)s::jsonb, %(maker)s::text,
           %(maker_digest)s::bytea
    WHERE (SELECT count(*) FROM shares
           WHERE app = %(app)s::uuid AND subject = %(subject)s::text AND maker = %(maker)s::text
             AND (revoked_at IS NULL OR created_at > now() - interval '1 day')) < %(most)s::integer
       OR EXISTS (SELECT FROM shares WHERE id = %(id)s::uuid)
    ON CONFLICT (id) DO UPDATE SET id = excluded.id
    RETURNING created_at, query
)
SELECT created_at, query FROM added
