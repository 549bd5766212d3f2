-- name: list
-- With no app, every app's.
SELECT name, title, wins, app::text FROM titles
WHERE (%(app)s::uuid IS NULL OR app = %(app)s::uuid) AND (%(name)s::text IS NULL OR name = %(name)s::text)
ORDER BY name, app;

-- name: put
INSERT INTO titles (app, name, title, wins) VALUES (%(app)s::uuid, %(name)s, %(title)s, %(wins)s)
ON CONFLICT (app, name) DO UPDATE SET (title, wins) = (excluded.title, excluded.wins);
