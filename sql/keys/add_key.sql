INSERT INTO keys (id, digest, role, name, app)
VALUES (%(id)s::uuid, %(digest)s, %(role)s, %(name)s, %(app)s::uuid)
ON CONFLICT (digest) DO NOTHING
