-- A player's latest games, by the date on which they were played, with their own seat and everyone's names.
SELECT s.game::text, s.kind, s.status, s.simulated, s.dated_at, seats.seat, s.scores, s.winners,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = s.game AND version = 1)
FROM players p JOIN seats ON seats.player = p.id JOIN summaries s USING (game)
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s AND NOT s.voided
ORDER BY s.dated_at DESC, s.created DESC
LIMIT %(limit)s
