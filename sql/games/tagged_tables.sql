-- For the games with this tag: whether the player sat there, and the names of the others.
SELECT DISTINCT coalesce(bool_or(own), false), coalesce(array_agg(t.text) FILTER (WHERE own IS NOT TRUE AND t.text IS NOT NULL), '{}')
FROM (SELECT player_family(%(player)s::uuid) AS ids OFFSET 0) family
JOIN games g ON g.app = %(app)s::uuid AND %(tag)s::text = ANY (g.tags)
JOIN seats s ON s.game = g.id
LEFT JOIN texts t ON (t.game, t.version, t.field) = (s.game, 1, 'name:' || s.seat),
LATERAL (SELECT s.player = ANY (family.ids)) seat (own)
GROUP BY g.id
