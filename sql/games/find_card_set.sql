SELECT hash FROM visible_card_sets(%(app)s::uuid, %(every_app)s)
WHERE listed AND name = %(name)s AND version::text = coalesce(%(version)s::text, version::text)
ORDER BY version DESC LIMIT 1
