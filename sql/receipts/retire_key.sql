UPDATE signing_keys SET private = NULL WHERE private IS NOT NULL
