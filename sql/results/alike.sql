-- The results here that these players have on these dates, the oldest first, with whom each seat counts for now.
SELECT s.game::text, s.kind, g.tags, entered ->> 'played_at', entered -> 'facts',
       ARRAY(SELECT surviving_player(player)::text FROM seats WHERE game = s.game ORDER BY seat)
FROM summaries s JOIN games g ON g.id = s.game
JOIN events e ON (e.game, e.version) = (s.game, 2)
CROSS JOIN LATERAL (SELECT e.body::json AS entered) parsed
WHERE s.ended = 'result_only'
  AND s.game IN (SELECT game FROM seats WHERE player = ANY (%(people)s::uuid[]))
  AND coalesce(entered ->> 'played_at', '') = ANY (%(dates)s::text[])
ORDER BY s.created
