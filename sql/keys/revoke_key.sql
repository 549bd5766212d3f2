UPDATE keys SET revoked_at = coalesce(revoked_at, now()) WHERE id::text = %(id)s RETURNING digest
