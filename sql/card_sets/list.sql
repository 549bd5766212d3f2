SELECT game, name, version, hash, coalesce(document::json ->> 'description', ''), created_at, private
FROM visible_card_sets(%(app)s::uuid, %(every_app)s)
WHERE listed
  AND game = coalesce(%(game)s::text, game)
  AND name = coalesce(%(name)s::text, name)
  AND (name, version) > (%(after_name)s::text, %(after_version)s::integer)
ORDER BY name, version
LIMIT %(limit)s
