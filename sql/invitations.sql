-- name: add
WITH forgotten AS (
    DELETE FROM invitations WHERE id IN (
        SELECT id FROM invitations WHERE expires_at < now() - interval '7 days' LIMIT 100 FOR UPDATE SKIP LOCKED
    )
)
INSERT INTO invitations (id, digest, app, actor, terms, tokens, expires_at)
VALUES (%(id)s::uuid, %(digest)s, %(app)s::uuid, %(actor)s, %(terms)s, %(tokens)s::jsonb,
        now() + make_interval(secs => %(expires_s)s))
RETURNING expires_at;

-- name: add_seat
INSERT INTO invited_seats (invitation, seat, player, bot, guest, digest)
VALUES (%(invitation)s::uuid, %(seat)s, %(player)s::uuid, %(bot)s, %(guest)s, %(digest)s);

-- name: close
-- With no game, it is cancelled. Either way it keeps no name and no tag.
WITH unnamed AS (UPDATE invited_seats SET guest = NULL WHERE invitation = %(id)s::uuid)
UPDATE invitations SET game = %(game)s::uuid, cancelled = %(game)s::uuid IS NULL, terms = %(terms)s
WHERE id = %(id)s::uuid;

-- name: find
-- By its code's digest, its id or its game, or else a page of an app's or a player's, newest first.
-- Once the game has started, the names are its own, so that an erasure reaches them.
SELECT i.id::text, i.number, i.app::text, i.actor, i.terms, i.tokens, i.expires_at, i.game::text, status,
       (SELECT json_object_agg(field, text) FROM texts WHERE game = i.game AND version = 1),
       (SELECT coalesce(json_agg(json_build_object(
                   'seat', s.seat, 'player_id', p.external_id, 'name', coalesce(p.name, s.guest), 'bot', s.bot,
                   'digest', encode(s.digest, 'base64')
               ) ORDER BY s.seat), '[]')::text
        FROM invited_seats s LEFT JOIN players p ON p.id = s.player WHERE s.invitation = i.id)
FROM invitations i, LATERAL (
    SELECT CASE WHEN i.game IS NOT NULL THEN 'started' WHEN i.cancelled THEN 'cancelled'
                WHEN i.expires_at <= clock_timestamp() THEN 'expired' ELSE 'open' END
) now (status)
WHERE i.expires_at > now() - interval '7 days'
  AND (%(digest)s::bytea IS NULL OR i.digest = %(digest)s::bytea)
  AND (%(id)s::uuid IS NULL OR i.id = %(id)s::uuid)
  AND (%(game)s::uuid IS NULL OR i.game = %(game)s::uuid)
  AND (%(player)s::uuid IS NULL OR i.id IN (SELECT invitation FROM invited_seats WHERE player = %(player)s::uuid))
  AND (%(app)s::uuid IS NULL OR i.app = %(app)s::uuid)
  AND (%(status)s::text IS NULL OR status = %(status)s::text)
  AND (%(after)s::bigint IS NULL OR i.number < %(after)s::bigint)
ORDER BY i.number DESC LIMIT %(limit)s;

-- name: free_seat
DELETE FROM invited_seats WHERE invitation = %(invitation)s::uuid AND seat = %(seat)s;

-- name: player_of_token
SELECT player::text FROM player_tokens WHERE digest = %(digest)s;

-- name: guests
SELECT i.id::text, s.seat, s.guest FROM invitations i JOIN invited_seats s ON s.invitation = i.id
WHERE i.app = %(app)s::uuid AND s.guest IS NOT NULL;

-- name: unname_guest
UPDATE invited_seats SET guest = 'Guest ' || (seat + 1)
WHERE invitation = %(invitation)s::uuid AND seat = %(seat)s AND guest IS NOT NULL;

-- name: lock
SELECT FROM invitations WHERE id = %(id)s::uuid FOR UPDATE;

-- name: player_stands
SELECT id FROM players WHERE id = %(player)s::uuid AND merged_into IS NULL;

-- name: remove_tag
UPDATE invitations SET terms = jsonb_set(terms::jsonb, '{tags}', (terms::jsonb -> 'tags') - %(tag)s::text)::text
WHERE id = %(id)s::uuid;

-- name: tags
-- The tags of the invitations that this player has joined, with the names of the others. One that has started has none.
SELECT i.id::text, tag, ARRAY(
    SELECT coalesce(p.name, other.guest) FROM invited_seats other LEFT JOIN players p ON p.id = other.player
    WHERE other.invitation = i.id AND other.seat <> own.seat AND coalesce(p.name, other.guest) IS NOT NULL
)
FROM invited_seats own JOIN invitations i ON i.id = own.invitation, json_array_elements_text(i.terms::json -> 'tags') tag
WHERE own.player = %(player)s::uuid
ORDER BY i.id, tag;
