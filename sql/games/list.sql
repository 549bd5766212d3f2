-- A filter that is null lets every game through.
SELECT s.created,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = s.game AND version = 1),
       (SELECT body::json #> '{move,bots}' FROM events WHERE s.simulated AND game = s.game AND version = 1),
       s.game::text, s.kind, (SELECT max(version) FROM events WHERE game = s.game), s.status, s.dealing,
       s.simulated, g.imported, g.tags, s.scores, s.round_scores, s.winners, s.created_at, s.dated_at,
       s.ended, s.voided
FROM summaries s JOIN games g ON g.id = s.game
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
ORDER BY s.created DESC
LIMIT %(limit)s
