-- Servers may make the first key together; one wins.
INSERT INTO signing_keys (id, public, private) VALUES (%(id)s, %(public)s, %(private)s) ON CONFLICT DO NOTHING
