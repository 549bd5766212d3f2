-- The command that used each of these idempotency keys: its last version, and the hashes of its events.
SELECT asked.number, used.*
FROM unnest(%(game)s::uuid[], %(request)s::bytea[]) WITH ORDINALITY asked (game, request, number),
LATERAL (
    SELECT first.fingerprint, max(e.version), array_agg(e.hash ORDER BY e.version)
    FROM events first
    JOIN events e ON e.game = first.game AND e.version >= first.version AND e.version < first.version + first.request_span
    WHERE first.game = asked.game AND first.request = asked.request
    GROUP BY first.fingerprint
) used
