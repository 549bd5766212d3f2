-- Gives a stored set its name and version, unless another set has them.
UPDATE card_sets SET listed = true
WHERE hash = %(hash)s AND NOT EXISTS (
    SELECT FROM card_sets WHERE listed AND name = %(name)s AND version = %(version)s AND hash <> %(hash)s
)
RETURNING hash
