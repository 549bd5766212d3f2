SELECT id::text, role, app::text FROM keys WHERE digest = %(digest)s AND revoked_at IS NULL
