-- The keys that sign receipts. Every server of a deployment reads them here.

CREATE TABLE signing_keys (
    id         text PRIMARY KEY,  -- the `kid`
    public     bytea NOT NULL,
    private    bytea,             -- deleted when the next key takes over
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX one_current_signing_key ON signing_keys ((true)) WHERE private IS NOT NULL;
