-- name: add_card_set
INSERT INTO card_sets (hash, game, name, version, listed, document)
VALUES (%(hash)s, %(game)s, %(name)s, %(version)s, false, %(document)s)
ON CONFLICT (hash) DO NOTHING;

-- name: add_look
INSERT INTO looks (game, version, seat, actor)
SELECT %(game)s::uuid, %(version)s, unnest(%(seats)s::smallint[]), %(actor)s
ON CONFLICT DO NOTHING
RETURNING seat;

-- name: add_refusal
WITH pushed_out AS (
    DELETE FROM refusals WHERE game = %(game)s::uuid AND id IN (
        SELECT id FROM refusals WHERE game = %(game)s::uuid AND seat IS NOT DISTINCT FROM %(seat)s::smallint
        ORDER BY id DESC OFFSET %(kept)s - 1
    )
)
INSERT INTO refusals (game, version, seat, actor, move, code, detail, message)
VALUES (%(game)s::uuid, %(version)s, %(seat)s::smallint, %(actor)s, %(move)s, %(code)s, %(detail)s, %(message)s);

-- name: card_set
SELECT game, document FROM card_sets WHERE hash = %(hash)s;

-- name: delete_player
-- Run under the append lock, so that no new game can seat the player in between. Those merged into them go too.
DELETE FROM players WHERE id = %(player)s::uuid
  AND NOT EXISTS (SELECT FROM seats WHERE player = ANY (player_family(%(player)s::uuid)));

-- name: find_card_set
SELECT hash FROM visible_card_sets(%(app)s::uuid, %(every_app)s)
WHERE listed AND name = %(name)s AND version::text = coalesce(%(version)s::text, version::text)
ORDER BY version DESC LIMIT 1;

-- name: find_player
-- A player, with every id and name that they or anyone merged with them have had or played under.
SELECT person.id::text, ARRAY(SELECT external_id FROM players WHERE id = ANY (person.family)), ARRAY(
    SELECT unnest(former_names || name) FROM players WHERE id = ANY (person.family) UNION
    SELECT t.text FROM seats s JOIN texts t ON (t.game, t.version, t.field) = (s.game, 1, 'name:' || s.seat)
    WHERE s.player = ANY (person.family)
)
FROM players p
CROSS JOIN LATERAL (SELECT surviving_player(p.id) AS id, player_family(surviving_player(p.id)) AS family) person
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s;

-- name: list
-- A filter that is null lets every game through.
SELECT s.created,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = s.game AND version = 1),
       (SELECT body::json #> '{move,bots}' FROM events WHERE s.simulated AND game = s.game AND version = 1),
       s.game::text, s.kind, last.version, s.status, s.dealing,
       s.simulated, g.imported, g.tags, s.scores, s.round_scores, s.winners, s.created_at, s.dated_at,
       s.ended, s.voided, last.to_act, last.recorded_at, own.seat,
       CASE WHEN %(own)s::uuid IS NULL THEN g.metadata END, s.result, last.progress
FROM summaries s JOIN games g ON g.id = s.game
LEFT JOIN LATERAL (
    -- `to_act` and `progress` are null if an earlier release stored the event, and nobody has asked since.
    SELECT e.version, substring(e.body FROM '"recorded_at":"([^"]*)"') AS recorded_at,
           CASE WHEN s.status IN ('finished', 'abandoned') THEN '{}' ELSE coalesce(
               e.to_act, (SELECT to_act FROM earlier_awaited a WHERE a.game = e.game AND a.version = e.version)
           ) END AS to_act,
           CASE WHEN s.status IN ('finished', 'abandoned') THEN '{}' ELSE coalesce(
               e.progress, (SELECT progress FROM earlier_awaited a WHERE a.game = e.game AND a.version = e.version)
           ) END AS progress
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
  AND (%(found)s::uuid[] IS NULL OR s.game = ANY (%(found)s::uuid[]))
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
  AND (%(overdue)s::boolean IS NOT TRUE OR s.status = 'playing')
  AND (%(overdue)s::boolean IS NULL OR last.progress IS NULL
       OR coalesce((last.progress::json ->> 'deadline') COLLATE "C" < %(now)s::text, false) = %(overdue)s::boolean)
ORDER BY s.created DESC
LIMIT %(limit)s;

-- name: list_card_set
-- Gives a stored set its name and version, unless another set has them.
UPDATE card_sets SET listed = true
WHERE hash = %(hash)s AND NOT EXISTS (
    SELECT FROM card_sets WHERE listed AND name = %(name)s AND version = %(version)s AND hash <> %(hash)s
)
RETURNING hash;

-- name: looks
SELECT l.version, l.seat, l.actor, k.name, l.looked_at
FROM looks l LEFT JOIN keys k ON k.role || ':' || k.id = l.actor
WHERE l.game = %(game)s::uuid
ORDER BY l.looked_at, l.seat;

-- name: metadata
SELECT metadata FROM games WHERE id = %(game)s::uuid;

-- name: set_metadata
WITH locked AS MATERIALIZED (SELECT take_append_lock())
UPDATE games SET metadata = %(metadata)s::jsonb FROM locked WHERE id = %(game)s::uuid;

-- name: player_seats
SELECT game::text, seat FROM seats WHERE player = ANY (player_family(%(player)s::uuid)) LIMIT %(limit)s;

-- name: recent_tags
-- The tags of the app's latest games, the last used first.
SELECT tag
FROM (SELECT game, created FROM summaries WHERE app = %(app)s::uuid AND NOT simulated ORDER BY created DESC LIMIT %(games)s) latest
JOIN games g ON g.id = latest.game CROSS JOIN unnest(g.tags) tag
GROUP BY tag ORDER BY max(created) DESC, tag
LIMIT %(limit)s;

-- name: refusals
SELECT id, version, seat, actor, refused_at, move, code, detail, message FROM refusals
WHERE game = %(game)s::uuid ORDER BY id;

-- name: seated_players
-- An erased player's seat has nulls.
SELECT s.seat, p.external_id, p.name FROM seats s LEFT JOIN players p ON p.id = s.player
WHERE s.game = %(game)s::uuid ORDER BY s.seat;

-- name: set_tags
-- The summary takes a new position, so that the lake reads the game again.
WITH locked AS MATERIALIZED (SELECT take_append_lock()),
tagged AS (UPDATE games SET tags = %(tags)s::text[] FROM locked WHERE id = %(game)s::uuid RETURNING id)
UPDATE summaries SET changed = nextval('positions') FROM tagged WHERE game = tagged.id;

-- name: stored_ids
SELECT external_id FROM players WHERE app = %(app)s::uuid AND external_id = ANY (%(ids)s::text[]);

-- name: tagged_tables
-- For the games with this tag: whether the player sat there, and the names of the others.
SELECT DISTINCT coalesce(bool_or(own), false), coalesce(array_agg(t.text) FILTER (WHERE own IS NOT TRUE AND t.text IS NOT NULL), '{}')
FROM (SELECT player_family(%(player)s::uuid) AS ids OFFSET 0) family
JOIN games g ON g.app = %(app)s::uuid AND %(tag)s::text = ANY (g.tags)
JOIN seats s ON s.game = g.id
LEFT JOIN texts t ON (t.game, t.version, t.field) = (s.game, 1, 'name:' || s.seat),
LATERAL (SELECT s.player = ANY (family.ids)) seat (own)
GROUP BY g.id;

-- name: tags
SELECT tags FROM games WHERE id = %(game)s::uuid;

-- name: count_tagged
SELECT kind, count(*) FROM summaries JOIN games ON id = game WHERE %(tag)s = ANY (tags) GROUP BY kind;
