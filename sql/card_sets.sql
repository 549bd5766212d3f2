-- name: by_hash
SELECT hash FROM visible_card_sets(%(app)s::uuid, %(every_app)s) WHERE hash = %(hash)s;

-- name: claim
-- A new version goes to the owner of the earlier ones, also when an admin publishes it.
UPDATE card_sets SET app = coalesce(
    (SELECT app FROM card_sets WHERE listed AND name = %(name)s AND hash <> %(hash)s LIMIT 1),
    %(app)s::uuid
)
WHERE hash = %(hash)s;

-- name: earlier_cards
-- Every card id that the set has ever had, as it stands in the nearest version: an earlier one if there is one.
SELECT DISTINCT ON (card ->> 'id') version, card::text
FROM card_sets, json_array_elements(document::json -> 'cards') AS card
WHERE listed AND name = %(name)s
ORDER BY card ->> 'id', version > %(version)s, abs(version - %(version)s);

-- name: list
SELECT game, name, version, hash, coalesce(document::json ->> 'description', ''), created_at, private
FROM visible_card_sets(%(app)s::uuid, %(every_app)s)
WHERE listed
  AND game = coalesce(%(game)s::text, game)
  AND name = coalesce(%(name)s::text, name)
  AND (name, version) > (%(after_name)s::text, %(after_version)s::integer)
ORDER BY name, version
LIMIT %(limit)s;

-- name: lock_name
-- Two versions of one set are checked against each other, so they are published one after the other.
SELECT pg_advisory_xact_lock(hashtext('tablelog card set'), hashtext(%(name)s));

-- name: of_game
SELECT s.hash FROM games g JOIN card_sets s ON s.hash = g.card_set
WHERE g.id IN (SELECT game FROM tokens WHERE digest = %(token)s
               UNION SELECT subject::uuid FROM live_shares WHERE digest = %(token)s
               UNION SELECT game FROM seats WHERE player = %(player)s::uuid)
  AND %(reference)s::text IN (s.hash, s.name, s.name || '@' || s.version)
ORDER BY s.version DESC LIMIT 1;

-- name: set_private
UPDATE card_sets SET private = %(private)s WHERE hash = %(hash)s;

-- name: versions
SELECT version, hash, game, app, private FROM card_sets WHERE listed AND name = %(name)s ORDER BY version;
