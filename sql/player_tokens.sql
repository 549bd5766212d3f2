-- name: add
INSERT INTO player_tokens (id, digest, player, name)
SELECT %(id)s::uuid, %(digest)s, %(key)s::uuid, %(name)s
WHERE (SELECT count(*) FROM player_tokens WHERE player = %(key)s::uuid) < %(most)s
RETURNING id;

-- name: find
-- Each token's player, and their seat in the game, if one is given and they have one.
SELECT asked.number, found.*
FROM unnest(%(digest)s::bytea[], %(game)s::uuid[]) WITH ORDINALITY asked (digest, game, number),
LATERAL (
    SELECT p.id::text, p.app::text, p.external_id, s.seat, seat_token.digest, seat_token.replaced
    FROM player_tokens t
    JOIN players p ON p.id = t.player
    LEFT JOIN seats s ON s.game = asked.game AND s.player = p.id
    LEFT JOIN tokens seat_token ON seat_token.game = s.game AND seat_token.holder = 'seat:' || s.seat
    WHERE t.digest = asked.digest
    OFFSET 0
) found;

-- name: hold_player
-- Makes a new player. The update changes nothing: it holds the row against an erasure or a merge.
-- Only a new player is a change for the feed, and so needs the append lock.
WITH locked AS MATERIALIZED (
    SELECT take_append_lock() WHERE NOT EXISTS (SELECT FROM players WHERE app = %(app)s::uuid AND external_id = %(player)s)
)
INSERT INTO players AS old (app, external_id, name)
SELECT %(app)s::uuid, %(player)s, %(name)s FROM (SELECT count(*) FROM locked) first
ON CONFLICT (app, external_id) DO UPDATE SET name = old.name
RETURNING id::text, merged_into IS NOT NULL;

-- name: list
-- A player with no token gives one row of nulls.
SELECT t.id::text, t.name, t.created_at
FROM players p LEFT JOIN player_tokens t ON t.player = p.id
WHERE p.app = %(app)s::uuid AND p.external_id = %(player)s
ORDER BY t.created_at;

-- name: player_name
SELECT coalesce((SELECT name FROM players WHERE id = %(player)s::uuid), '');

-- name: revocations
SELECT count FROM revocations;

-- name: revoke
DELETE FROM player_tokens t USING players p
WHERE p.id = t.player AND p.app = %(app)s::uuid AND p.external_id = %(player)s AND t.id::text = %(id)s
RETURNING t.id;
