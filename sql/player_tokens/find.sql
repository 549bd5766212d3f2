-- A token's player, and their seat in the game, if one is given and they have one.
SELECT p.id::text, p.app::text, p.external_id, s.seat, seat_token.digest, seat_token.replaced
FROM player_tokens t
JOIN players p ON p.id = t.player
LEFT JOIN seats s ON s.game = %(game)s::uuid AND s.player = p.id
LEFT JOIN tokens seat_token ON seat_token.game = s.game AND seat_token.holder = 'seat:' || s.seat
WHERE t.digest = %(digest)s
