-- A player, with every name that they have played under.
SELECT p.id::text, ARRAY(
    SELECT p.name UNION
    SELECT t.text FROM seats s JOIN texts t ON (t.game, t.version, t.field) = (s.game, 1, 'name:' || s.seat)
    WHERE s.player = p.id
)
FROM players p WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s
