-- Each token's player, and their seat in the game, if one is given and they have one.
SELECT asked.number, found.*
FROM unnest(%(digest)s::bytea[], %(game)s::uuid[]) WITH ORDINALITY asked (digest, game, number),
LATERAL (
    SELECT p.id::text, p.app::text, p.external_id, s.seat, seat_token.digest, seat_token.replaced
    FROM player_tokens t
    JOIN players p ON p.id = t.player
    LEFT JOIN seats s ON s.game = asked.game AND s.player = p.id
    LEFT JOIN tokens seat_token ON seat_token.game = s.game AND seat_token.holder = 'seat:' || s.seat
    WHERE t.digest = asked.digest
    OFFSET 0
) found
