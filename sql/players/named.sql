-- The players whom these typed names or ids may mean, each with whom they count for. The caller compares exactly.
SELECT p.external_id, p.name, surviving_player(p.id)::text FROM players p
WHERE p.app = %(app)s::uuid AND (
    p.external_id = ANY (%(ids)s::text[])
    OR name_key(p.name) = ANY (ARRAY(SELECT name_key(given) FROM unnest(%(names)s::text[]) given))
)
ORDER BY p.merged_into IS NOT NULL, p.external_id
