UPDATE invitations SET terms = jsonb_set(terms::jsonb, '{tags}', (terms::jsonb -> 'tags') - %(tag)s::text)::text
WHERE id = %(id)s::uuid
