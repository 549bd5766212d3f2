-- By name. A merged player is found by any of their names, and listed once.
SELECT p.id::text FROM players p
WHERE p.app = %(app)s::uuid AND p.merged_into IS NULL
  AND (%(name)s::text IS NULL OR (lower(p.name), p.external_id) > (lower(%(name)s::text), %(id)s::text))
  AND (%(q)s::text IS NULL OR p.id IN (
      SELECT surviving_player(id) FROM players
      WHERE app = %(app)s::uuid AND (name ~ %(q)s::text OR external_id = %(whole_id)s::text)
  ))
ORDER BY lower(p.name), p.external_id
LIMIT %(limit)s
