-- The update changes nothing. It makes a racing retry wait for the first try, and return its row.
INSERT INTO requests (request, fingerprint) VALUES (%(request)s, %(fingerprint)s)
ON CONFLICT (request) DO UPDATE SET request = excluded.request
RETURNING fingerprint, reply
