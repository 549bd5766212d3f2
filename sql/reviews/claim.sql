-- No row comes back if another server was first.
UPDATE reviews SET attempts = attempts + 1, retry_at = now() + make_interval(secs => %(lease_s)s)
WHERE game = %(game)s::uuid AND version = %(version)s AND model <> %(model)s AND retry_at <= now()
RETURNING attempts
