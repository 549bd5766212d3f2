-- Rotating a key, and one idempotency scope for all of an app's `app` keys.

ALTER TABLE keys
    ADD COLUMN parent       uuid,         -- the key that made it, as an admin or by rotating
    ADD COLUMN heir         uuid,         -- once it is rotated: the newest key of its line
    ADD COLUMN expires_at   timestamptz,  -- once it is rotated
    ADD COLUMN masked_proof bytea,        -- the proof of its line's first key, which only this key can unmask
    ADD COLUMN had_own_scope boolean NOT NULL DEFAULT true;  -- its line is older than the app's scope
ALTER TABLE keys ALTER COLUMN had_own_scope SET DEFAULT false;

ALTER TABLE shares ADD COLUMN masked_proof bytea;  -- what its token was made from, if not its maker's own proof

CREATE TABLE idempotency_secret AS SELECT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) AS secret;

-- The idempotency keys that created games before now. A retry's path does not name its game.
CREATE TABLE own_scope_creations AS
SELECT e.request FROM games g JOIN events e ON e.game = g.id AND e.version = 1 WHERE e.request IS NOT NULL;
CREATE INDEX own_scope_creations_by_request ON own_scope_creations (request);

-- The credentials whose shares still work. A rotated key's last as long as its heir does.
CREATE VIEW live_makers AS
SELECT digest FROM tokens
UNION ALL SELECT digest FROM player_tokens
UNION ALL SELECT k.digest FROM keys k JOIN keys heir ON heir.id = coalesce(k.heir, k.id) WHERE heir.revoked_at IS NULL;

CREATE OR REPLACE VIEW live_shares AS
SELECT * FROM shares WHERE revoked_at IS NULL AND EXISTS (SELECT FROM live_makers WHERE live_makers.digest = maker_digest);
