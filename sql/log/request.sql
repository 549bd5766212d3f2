-- The events of the command that used an idempotency key.
SELECT first.fingerprint, e.version, e.hash
FROM events first
JOIN events e ON e.game = first.game AND e.version >= first.version AND e.version < first.version + first.request_span
WHERE first.game = %(game)s::uuid AND first.request = %(request)s
ORDER BY e.version
