-- A new version goes to the owner of the earlier ones, also when an admin publishes it.
UPDATE card_sets SET app = coalesce(
    (SELECT app FROM card_sets WHERE listed AND name = %(name)s AND hash <> %(hash)s LIMIT 1),
    %(app)s::uuid
)
WHERE hash = %(hash)s
