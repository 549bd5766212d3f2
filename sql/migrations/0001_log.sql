-- The log, and what stands beside it because it must be secret, editable or erasable.

CREATE TABLE keys (
    id         uuid PRIMARY KEY,
    digest     bytea NOT NULL UNIQUE,
    role       text NOT NULL CHECK (role IN ('admin', 'app', 'referee', 'analyst')),
    name       text NOT NULL,
    app        uuid NOT NULL,  -- whose games it works on; all zeros for the admins' own
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE card_sets (
    hash       text PRIMARY KEY,
    game       text NOT NULL,
    name       text NOT NULL,
    version    integer NOT NULL,
    listed     boolean NOT NULL,  -- false for a set that only came with a record: it claims no name
    document   text NOT NULL,     -- the canonical bytes that the hash is of
    created_at timestamptz NOT NULL DEFAULT now(),
    app        uuid               -- who uploaded it, and so owns its name; null for a starter set
);
CREATE UNIQUE INDEX card_sets_by_name ON card_sets (name, version) WHERE listed;

CREATE TABLE games (
    id       uuid PRIMARY KEY,
    app      uuid NOT NULL,
    secret   bytea NOT NULL,    -- seeds derive from it; it is never revealed
    seeds    bytea[] NOT NULL,  -- the seeds that came with an imported record
    card_set text REFERENCES card_sets,
    imported boolean NOT NULL,
    tags     text[] NOT NULL
);

-- Positions are handed out only under the append lock, so their order is the order of commits.
CREATE SEQUENCE positions;

CREATE TABLE events (
    position     bigint NOT NULL DEFAULT nextval('positions'),
    game         uuid NOT NULL,
    version      integer NOT NULL,
    -- On the first event of a command that came with an idempotency key: how many events it made,
    -- and keyed digests of the key and of the request's body.
    request_span integer,
    request      bytea,
    fingerprint  bytea,
    hash         bytea NOT NULL,
    body         text NOT NULL,  -- canonical JSON, exactly as it was hashed (jsonb would reorder it)
    PRIMARY KEY (game, version)
);
CREATE INDEX events_by_position ON events (position);
CREATE UNIQUE INDEX events_by_request ON events (game, request) WHERE request IS NOT NULL;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: % is refused', TG_TABLE_NAME, TG_OP USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE events ENABLE ALWAYS TRIGGER append_only;

CREATE TABLE players (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),  -- opaque: the only id that the lake holds
    app         uuid NOT NULL,
    external_id text NOT NULL,  -- the app's own
    name        text NOT NULL,  -- the latest one given
    UNIQUE (app, external_id)
);

CREATE TABLE seats (
    game   uuid NOT NULL,
    seat   smallint NOT NULL,
    player uuid REFERENCES players ON DELETE SET NULL,  -- null once erased
    PRIMARY KEY (game, seat)
);
CREATE INDEX seats_by_player ON seats (player);

-- Names and free text. An event holds only a salted digest of each, so erasing a row breaks no hash.
CREATE TABLE texts (
    game    uuid NOT NULL,
    version integer NOT NULL,
    field   text NOT NULL,
    seat    smallint,  -- whose name it is, or who wrote it
    salt    bytea NOT NULL,
    text    text NOT NULL,
    PRIMARY KEY (game, version, field)
);

CREATE TABLE tokens (
    game   uuid NOT NULL,
    holder text NOT NULL,  -- `seat:0`, `referee` or `spectator`
    digest bytea NOT NULL UNIQUE,
    PRIMARY KEY (game, holder)
);

-- Idempotency keys of the requests that are not commands on a game. A reply holds no name or secret.
CREATE TABLE requests (
    request     bytea PRIMARY KEY,
    fingerprint bytea NOT NULL,
    reply       text
);

-- The latest refused moves of each game, for its referee.
CREATE TABLE refusals (
    game       uuid NOT NULL,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    version    integer NOT NULL,
    seat       smallint,
    actor      text NOT NULL,
    refused_at timestamptz NOT NULL DEFAULT now(),
    move       text NOT NULL,
    code       text NOT NULL,
    detail     text NOT NULL,
    PRIMARY KEY (game, id)
);

-- Each time that a referee saw a seat's hidden cards during play. A look is no event, or reading
-- would change the version under the players.
CREATE TABLE looks (
    game      uuid NOT NULL,
    version   integer NOT NULL,
    seat      smallint NOT NULL,
    actor     text NOT NULL,
    looked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (game, version, seat, actor)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON looks
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Projections. `append` writes them in the event's own transaction, and `tablelog rebuild` from the log.

-- A row is rewritten by each event that changes it, and by every event once the game is over.
CREATE TABLE summaries (
    game         uuid PRIMARY KEY,
    created      bigint NOT NULL UNIQUE,  -- the position of the game's first event
    changed      bigint NOT NULL UNIQUE,  -- a position taken when this row, or the game's tags, last changed
    version      integer NOT NULL,        -- the game's version at that time
    app          uuid NOT NULL,
    kind         text NOT NULL,
    dealing      text NOT NULL,
    simulated    boolean NOT NULL,
    status       text NOT NULL,
    scores       integer[] NOT NULL,
    round_scores jsonb NOT NULL,
    winners      integer[] NOT NULL,
    created_at   timestamptz NOT NULL
);
CREATE INDEX summaries_by_app ON summaries (app, created);

CREATE TABLE snapshots (
    game    uuid PRIMARY KEY,
    version integer NOT NULL,
    format  text NOT NULL,  -- a snapshot in any other format than the running code's is ignored
    state   bytea NOT NULL
);
