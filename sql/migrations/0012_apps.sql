-- Players' tokens, and invitations.

-- Revoking a token deletes its row.
CREATE TABLE player_tokens (
    id         uuid PRIMARY KEY,
    digest     bytea NOT NULL UNIQUE,
    player     uuid NOT NULL REFERENCES players ON DELETE CASCADE,
    name       text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX player_tokens_by_player ON player_tokens (player);

-- One row, which changes whenever a player's token loses any access. Servers watch it, in place of every token.
CREATE TABLE revocations (count bigint NOT NULL);
INSERT INTO revocations VALUES (0);

CREATE FUNCTION count_revocation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE revocations SET count = count + 1;
    RETURN NULL;
END $$;

CREATE TRIGGER revoked AFTER DELETE ON player_tokens FOR EACH ROW EXECUTE FUNCTION count_revocation();

-- A seat whose token has been replaced is shut to players' tokens.
ALTER TABLE tokens ADD COLUMN replaced boolean NOT NULL DEFAULT false;

CREATE FUNCTION mark_replaced() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.replaced := true;
    RETURN NEW;
END $$;

CREATE TRIGGER replaced BEFORE UPDATE OF digest ON tokens FOR EACH ROW EXECUTE FUNCTION mark_replaced();

UPDATE tokens t SET replaced = true
FROM events e
WHERE e.body LIKE '%"type":"token_replaced"%'
  AND t.game = e.game AND strpos(e.body, '{"holder":"' || t.holder || '","type":"token_replaced"}') > 0;

CREATE TABLE invitations (
    id         uuid PRIMARY KEY,
    digest     bytea NOT NULL UNIQUE,  -- of the code
    app        uuid NOT NULL,
    actor      text NOT NULL,          -- the host, who creates the game
    terms      text NOT NULL,          -- JSON; its tags go when the game takes them over
    tokens     jsonb NOT NULL,         -- the digests of the referee's and the spectator's
    expires_at timestamptz NOT NULL,
    cancelled  boolean NOT NULL DEFAULT false,
    game       uuid
);
CREATE INDEX invitations_by_expiry ON invitations (expires_at);

-- A seat has a player who came with a token, a bot, or else a guest.
CREATE TABLE invited_seats (
    invitation uuid NOT NULL REFERENCES invitations ON DELETE CASCADE,
    seat       smallint NOT NULL,
    player     uuid REFERENCES players ON DELETE CASCADE,
    bot        text,
    guest      text,            -- the name, until the game takes it over
    digest     bytea NOT NULL,  -- of the seat's token
    PRIMARY KEY (invitation, seat)
);
CREATE INDEX invited_seats_by_player ON invited_seats (player) WHERE player IS NOT NULL;

-- A merge signs the merged player out, and frees the seats that they wait in. Taking it back takes seats from the other.
CREATE FUNCTION revoke_on_merge() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.merged_into IS NOT NULL THEN
        DELETE FROM player_tokens WHERE player = NEW.id;
        DELETE FROM invited_seats s USING invitations i WHERE s.player = NEW.id AND i.id = s.invitation AND i.game IS NULL;
    END IF;
    UPDATE revocations SET count = count + 1;
    RETURN NULL;
END $$;

CREATE TRIGGER merged AFTER UPDATE OF merged_into ON players FOR EACH ROW EXECUTE FUNCTION revoke_on_merge();

-- A share that a player's token made ends with that token.
CREATE OR REPLACE VIEW live_shares AS
SELECT * FROM shares
WHERE revoked_at IS NULL
  AND (EXISTS (SELECT FROM tokens WHERE tokens.digest = maker_digest)
       OR EXISTS (SELECT FROM keys WHERE keys.digest = maker_digest AND keys.revoked_at IS NULL)
       OR EXISTS (SELECT FROM player_tokens WHERE player_tokens.digest = maker_digest));
