-- Of these pairs of players, those that have sat at one table, each with such a game.
SELECT pair.one, pair.other, shared.game::text
FROM unnest(%(ones)s::text[], %(others)s::text[]) pair (one, other)
JOIN players a ON (a.app, a.external_id) = (%(app)s::uuid, pair.one)
JOIN players b ON (b.app, b.external_id) = (%(app)s::uuid, pair.other)
CROSS JOIN LATERAL (
    SELECT game FROM seats one JOIN seats other USING (game) WHERE one.player = a.id AND other.player = b.id LIMIT 1
) shared
