-- The tags of the invitations that this player has joined, with the names of the others. One that has started has none.
SELECT i.id::text, tag, ARRAY(
    SELECT coalesce(p.name, other.guest) FROM invited_seats other LEFT JOIN players p ON p.id = other.player
    WHERE other.invitation = i.id AND other.seat <> own.seat AND coalesce(p.name, other.guest) IS NOT NULL
)
FROM invited_seats own JOIN invitations i ON i.id = own.invitation, json_array_elements_text(i.terms::json -> 'tags') tag
WHERE own.player = %(player)s::uuid
ORDER BY i.id, tag
