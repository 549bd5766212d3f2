-- Makes a new player. The update changes nothing: it holds the row against an erasure or a merge.
INSERT INTO players AS old (app, external_id, name) VALUES (%(app)s::uuid, %(player)s, %(name)s)
ON CONFLICT (app, external_id) DO UPDATE SET name = old.name
RETURNING id::text, merged_into IS NOT NULL
