-- Files of results: a whole history at once, and exports that grow.

-- Results that have been accepted and are not yet in the log, as arguments of `append`. A migration that changes those
-- arguments must store these first.
CREATE TABLE pending_results (
    app      uuid NOT NULL,
    id       bigint GENERATED ALWAYS AS IDENTITY,
    commands json NOT NULL,
    bulks    jsonb NOT NULL,
    PRIMARY KEY (app, id)
);

-- Which play of another app's export a result is. The digest is of the play's id there.
CREATE TABLE result_sources (
    app         uuid NOT NULL,
    digest      bytea NOT NULL,
    exported_by text NOT NULL,
    game        uuid NOT NULL,
    PRIMARY KEY (app, digest)
);
CREATE INDEX result_sources_by_game ON result_sources (game);
