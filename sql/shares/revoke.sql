UPDATE shares SET revoked_at = coalesce(revoked_at, now())
WHERE id = %(id)s::uuid AND app = %(app)s::uuid AND subject = %(subject)s::text
  AND (%(maker)s::text IS NULL OR maker = %(maker)s::text)
RETURNING digest
