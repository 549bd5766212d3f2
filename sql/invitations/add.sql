WITH forgotten AS (
    DELETE FROM invitations WHERE id IN (
        SELECT id FROM invitations WHERE expires_at < now() - interval '7 days' LIMIT 100 FOR UPDATE SKIP LOCKED
    )
)
INSERT INTO invitations (id, digest, app, actor, terms, tokens, expires_at)
VALUES (%(id)s::uuid, %(digest)s, %(app)s::uuid, %(actor)s, %(terms)s, %(tokens)s::jsonb,
        now() + make_interval(secs => %(expires_s)s))
RETURNING expires_at
