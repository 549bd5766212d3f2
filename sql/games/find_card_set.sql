SELECT hash FROM card_sets
WHERE listed AND name = %(name)s AND version::text = coalesce(%(version)s::text, version::text)
ORDER BY version DESC LIMIT 1
