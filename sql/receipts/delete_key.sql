DELETE FROM signing_keys WHERE id = %(id)s RETURNING id
