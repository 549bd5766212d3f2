-- A filter that is null lets every game through.
SELECT s.created,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = s.game AND version = 1),
       (SELECT body::json #> '{move,bots}' FROM events WHERE s.simulated AND game = s.game AND version = 1),
       s.game::text, s.kind, last.version, s.status, s.dealing,
       s.simulated, g.imported, g.tags, s.scores, s.round_scores, s.winners, s.created_at, s.dated_at,
       s.ended, s.voided, last.to_act, last.recorded_at, own.seat
FROM summaries s JOIN games g ON g.id = s.game
LEFT JOIN LATERAL (
    -- `to_act` is null if an earlier release stored the event, and nobody has asked since.
    SELECT e.version, substring(e.body FROM '"recorded_at":"([^"]*)"') AS recorded_at,
           CASE WHEN s.status IN ('finished', 'abandoned') THEN '{}' ELSE coalesce(
               e.to_act, (SELECT to_act FROM earlier_awaited a WHERE a.game = e.game AND a.version = e.version)
           ) END AS to_act
    FROM events e WHERE e.game = s.game ORDER BY e.version DESC LIMIT 1
) last ON true
LEFT JOIN LATERAL (
    SELECT seat FROM seats
    WHERE (%(own)s::uuid IS NOT NULL OR %(player)s::text IS NOT NULL) AND game = s.game AND player = coalesce(
        %(own)s::uuid, (SELECT surviving_player(id) FROM players WHERE app = s.app AND external_id = %(player)s::text)
    )
    LIMIT 1
) own ON true
WHERE (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
  AND (%(after)s::bigint IS NULL OR s.created < %(after)s::bigint)
  AND (%(game)s::text IS NULL OR s.kind = %(game)s::text)
  AND (%(status)s::text IS NULL OR s.status = %(status)s::text)
  AND (%(simulated)s::boolean IS NULL OR s.simulated = %(simulated)s::boolean)
  AND (%(tag)s::text IS NULL OR %(tag)s::text = ANY (g.tags))
  AND (%(ended)s::text IS NULL OR s.ended = %(ended)s::text)
  AND s.voided = %(voided)s::boolean
  AND g.tags @> %(every_tag)s::text[]
  AND (%(since)s::timestamptz IS NULL OR s.dated_at >= %(since)s::timestamptz)
  AND (%(until)s::timestamptz IS NULL OR s.dated_at < %(until)s::timestamptz)
  AND (%(q)s::text IS NULL
       OR EXISTS (SELECT FROM unnest(g.tags) tag WHERE tag ~ %(q)s::text)
       OR EXISTS (SELECT FROM texts WHERE game = s.game AND version = 1 AND field ^@ 'name:' AND text ~ %(q)s::text)
       OR EXISTS (SELECT FROM seats JOIN players p ON p.id = seats.player WHERE game = s.game AND p.name ~ %(q)s::text))
  AND (%(player)s::text IS NULL OR s.game IN (
      SELECT game FROM seats WHERE player = ANY (ARRAY(
          SELECT surviving_player(id) FROM players
          WHERE external_id = %(player)s::text AND (%(app)s::uuid IS NULL OR app = %(app)s::uuid)
      ))
  ))
  AND (%(own)s::uuid IS NULL OR s.game = ANY (ARRAY(SELECT game FROM seats WHERE player = %(own)s::uuid)))
  AND (%(to_act)s::boolean IS NULL
       OR ((s.status = 'playing' AND own.seat = ANY (last.to_act)) = %(to_act)s::boolean) IS NOT FALSE)
ORDER BY s.created DESC
LIMIT %(limit)s
