-- Each tag that a share of this app asks for. Revoked shares keep theirs too.
SELECT DISTINCT id::text, tag
FROM shares, jsonb_array_elements_text(coalesce(query -> 'tag', '[]') || coalesce(query -> 'every_tag', '[]')) tag
WHERE app = %(app)s::uuid
