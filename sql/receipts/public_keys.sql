SELECT id, public FROM signing_keys ORDER BY created_at DESC
