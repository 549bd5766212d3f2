-- name: alike
-- The results here that these players have on these dates or in this period, the oldest first, with whom each seat
-- counts for now. An empty date stands for a result that has none.
SELECT s.game::text, g.tags, entered ->> 'played_at', s.dated_at, s.voided, s.kind, entered -> 'facts',
       ARRAY(SELECT surviving_player(player)::text FROM seats WHERE game = s.game ORDER BY seat)
FROM summaries s JOIN games g ON g.id = s.game
JOIN events e ON (e.game, e.version) = (s.game, 2)
CROSS JOIN LATERAL (SELECT e.body::json AS entered) parsed
WHERE s.ended = 'result_only'
  AND s.game IN (SELECT game FROM seats WHERE player = ANY (%(people)s::uuid[]))
  AND (coalesce(entered ->> 'played_at', '') = ANY (%(dates)s::text[]) OR s.dated_at BETWEEN %(since)s AND %(until)s)
ORDER BY s.created;

-- name: people
SELECT external_id, surviving_player(id)::text FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[]);
