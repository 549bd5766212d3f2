SELECT p.id::text, p.merged_into IS NOT NULL, survivor.id::text, survivor.external_id
FROM players p JOIN players survivor ON survivor.id = surviving_player(p.id)
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s
