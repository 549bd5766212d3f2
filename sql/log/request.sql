-- The command that used an idempotency key: its last version, and the hashes of its events.
SELECT first.fingerprint, max(e.version), array_agg(e.hash ORDER BY e.version)
FROM events first
JOIN events e ON e.game = first.game AND e.version >= first.version AND e.version < first.version + first.request_span
WHERE first.game = %(game)s::uuid AND first.request = %(request)s
GROUP BY first.fingerprint
