-- For each of these games in memory, the hash at its own version, and the events that follow.
SELECT asked.number, e.hash, CASE WHEN e.version > asked.version THEN e.body END
FROM unnest(%(game)s::uuid[], %(version)s::integer[], %(to)s::integer[]) WITH ORDINALITY asked (game, version, last, number),
LATERAL (SELECT * FROM events WHERE game = asked.game AND version BETWEEN asked.version AND asked.last OFFSET 0) e
ORDER BY asked.number, e.version
