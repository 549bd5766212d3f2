-- With no game, it is cancelled. Either way it keeps no name and no tag.
WITH unnamed AS (UPDATE invited_seats SET guest = NULL WHERE invitation = %(id)s::uuid)
UPDATE invitations SET game = %(game)s::uuid, cancelled = %(game)s::uuid IS NULL, terms = %(terms)s
WHERE id = %(id)s::uuid
