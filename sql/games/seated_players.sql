-- An erased player's seat has nulls.
SELECT s.seat, p.external_id, p.name FROM seats s LEFT JOIN players p ON p.id = s.player
WHERE s.game = %(game)s::uuid ORDER BY s.seat
