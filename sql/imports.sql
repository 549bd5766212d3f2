-- name: lock_app
-- Two copies of a file that arrive together take turns. The append lock would hold up every app's moves.
SELECT pg_advisory_xact_lock(7461627, hashtext(%(app)s));

-- name: stored_lines
-- Which of these lines the app has imported already, and as which game.
SELECT given.line, found.game::text
FROM json_to_recordset(%(lines)s::json) given (line integer, digest text, players text[]), LATERAL (
    SELECT game FROM imported_lines
    WHERE app = %(app)s::uuid AND digest = decode(given.digest, 'base64') AND has_players(game, app, given.players)
    LIMIT 1
) found;

-- name: add_lines
WITH line AS (
    SELECT * FROM unnest(%(games)s::uuid[], %(digests)s::bytea[], %(deals)s::text[]) line (game, digest, deal)
), dealt AS (
    INSERT INTO deals (game, app, key) SELECT game, %(app)s::uuid, deal FROM line
)
INSERT INTO imported_lines (game, app, digest) SELECT game, %(app)s::uuid, digest FROM line;

-- name: secret
SELECT secret::text FROM import_secret;

-- name: was_served
SELECT true FROM requests WHERE request = %(request)s;

-- name: is_legacy_importer
-- Of this key, or of one that it has replaced.
SELECT true FROM legacy_importers
WHERE actor = %(actor)s OR actor IN (SELECT role || ':' || id FROM keys WHERE role || ':' || heir = %(actor)s);

-- name: stored_sheet
-- A game that a sheet made: its tags, when it was imported, whether it is void, and the `played_at` of the sheet's own moves.
SELECT g.tags, s.created_at, s.voided, ARRAY(
    SELECT body::json ->> 'played_at' FROM events
    WHERE game = g.id AND version BETWEEN 2 AND %(version)s ORDER BY version
)
FROM games g JOIN summaries s ON s.game = g.id
WHERE g.id = %(game)s::uuid AND g.app = %(app)s::uuid;

-- name: same_deal
-- The app's games with this deal, each with whether it may be a copy. Those that may be come first, the live ones first
-- of all. `players` is null unless deals are shared.
WITH dealt AS MATERIALIZED (SELECT game FROM deals WHERE app = %(app)s::uuid AND key = %(deal)s)
SELECT s.game::text,
       s.status = 'finished' AND NOT s.voided AND s.round_scores = %(round_scores)s::jsonb
       AND g.card_set IS NOT DISTINCT FROM %(card_set)s::text
       AND (%(players)s::text[] IS NULL OR has_players(s.game, s.app, %(players)s::text[])) AS likely
FROM dealt JOIN summaries s USING (game) JOIN games g ON g.id = s.game
WHERE s.kind = %(kind)s
ORDER BY likely DESC, g.imported, s.created LIMIT 20;

-- name: logs
SELECT id::text, (SELECT string_agg(body, E'\n' ORDER BY version) FROM events WHERE game = id)
FROM unnest(%(games)s::uuid[]) WITH ORDINALITY given (id, number) ORDER BY number;
