SELECT id, private FROM signing_keys WHERE private IS NOT NULL
