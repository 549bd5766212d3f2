SELECT id::text, role, name, app::text, created_at, revoked_at FROM keys ORDER BY created_at
