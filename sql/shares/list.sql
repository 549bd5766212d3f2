SELECT id::text, maker, created_at, query, digest FROM live_shares
WHERE app = %(app)s::uuid AND subject = %(subject)s::text AND (%(maker)s::text IS NULL OR maker = %(maker)s::text)
ORDER BY created_at, id
