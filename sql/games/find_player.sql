-- A player, with every id and name that they or anyone merged with them have had or played under.
SELECT person.id::text, ARRAY(SELECT external_id FROM players WHERE id = ANY (person.family)), ARRAY(
    SELECT unnest(former_names || name) FROM players WHERE id = ANY (person.family) UNION
    SELECT t.text FROM seats s JOIN texts t ON (t.game, t.version, t.field) = (s.game, 1, 'name:' || s.seat)
    WHERE s.player = ANY (person.family)
)
FROM players p
CROSS JOIN LATERAL (SELECT surviving_player(p.id) AS id, player_family(surviving_player(p.id)) AS family) person
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s
