-- The manifests of the Parquet lakes. A lake folder names its own lake, so servers that share
-- a folder share a manifest, and servers with a folder each have one each.

CREATE TABLE lakes (
    id           uuid PRIMARY KEY,
    format       text NOT NULL,
    revision     bigint NOT NULL DEFAULT 0,    -- a writer commits only on top of the revision that it read
    checkpoint   bigint NOT NULL DEFAULT 0,    -- every summary changed up to here is taken in
    segments     jsonb NOT NULL DEFAULT '[]',  -- the files, and the tombstones in each
    caught_up_at timestamptz,                  -- all that was committed before this is in; null until first built
    written_at   timestamptz NOT NULL DEFAULT now()
);

-- Where each game lies, so that a change to it finds its segment without a search.
CREATE TABLE lake_games (
    lake    uuid NOT NULL REFERENCES lakes ON DELETE CASCADE,
    game    uuid NOT NULL,
    number  bigint NOT NULL,  -- the `game` column of the Parquet tables
    changed bigint,           -- `summaries.changed` when it was taken in
    segment text,             -- null if the game could not be read
    PRIMARY KEY (lake, game)
);
CREATE INDEX lake_games_by_segment ON lake_games (lake, segment);
