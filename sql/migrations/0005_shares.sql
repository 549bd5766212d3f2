-- Read-only tokens that can be revoked. They are no events, so making one raises no game's version.
CREATE TABLE shares (
    id           uuid PRIMARY KEY,
    digest       bytea NOT NULL UNIQUE,
    app          uuid NOT NULL,
    subject      text NOT NULL,   -- a game's id, or the name of something else that it shows, such as `standings`
    query        jsonb NOT NULL,  -- which part of that
    maker        text NOT NULL,   -- an actor
    maker_digest bytea NOT NULL,  -- the share works only as long as that key or token does
    created_at   timestamptz NOT NULL DEFAULT now(),
    revoked_at   timestamptz
);
CREATE INDEX shares_by_subject ON shares (app, subject);

CREATE VIEW live_shares AS
SELECT * FROM shares
WHERE revoked_at IS NULL
  AND (EXISTS (SELECT FROM tokens WHERE tokens.digest = maker_digest)
       OR EXISTS (SELECT FROM keys WHERE keys.digest = maker_digest AND keys.revoked_at IS NULL));
