-- Reviews are a projection. A row is a game's review, or its place in the queue of those to review ahead of time.

CREATE TABLE reviews (
    game      uuid PRIMARY KEY,
    kind      text NOT NULL,
    version   integer NOT NULL,
    queued    bigint,                                -- its place in the queue; null if it is reviewed only on demand
    model     text COLLATE "C" NOT NULL DEFAULT '',  -- the version that last dealt with it; empty while none has
    attempts  smallint NOT NULL DEFAULT 0,
    retry_at  timestamptz NOT NULL DEFAULT '-infinity',  -- until then a server is at work on it
    hash      bytea,                                 -- of the last event that was reviewed
    body      bytea,                                 -- JSON, as it is served; null too if the model failed on the game
    -- By seat, for the statistics.
    luck      float8[],
    loss      float8[],
    decisions integer[],
    mistakes  integer[]
);
CREATE INDEX reviews_queue ON reviews (kind, model, queued DESC) WHERE queued IS NOT NULL;

-- Whether a game is reviewed ahead of time: it was played to a result, and some seat had no bot.
-- The first event is searched as text, so that a damaged one stops neither a move nor an upgrade.
CREATE FUNCTION is_reviewed_ahead(s summaries) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF s.status <> 'finished' OR s.ended = 'result_only' THEN
        RETURN false;
    END IF;
    RETURN NOT s.simulated OR EXISTS (SELECT FROM events WHERE game = s.game AND version = 1 AND body ~ '"bots":\[[^]]*null');
END $$;

CREATE FUNCTION reset_review() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM reviews WHERE game = NEW.game;
    IF is_reviewed_ahead(NEW) THEN
        INSERT INTO reviews (game, kind, version, queued) VALUES (NEW.game, NEW.kind, NEW.version, NEW.changed)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;

-- Only the event that ends a game, and those after it, fire these. So an undo drops the review in its own transaction.
CREATE TRIGGER arrived_finished AFTER INSERT ON summaries
    FOR EACH ROW WHEN (NEW.status = 'finished') EXECUTE FUNCTION reset_review();
CREATE TRIGGER changed_when_over AFTER UPDATE OF version ON summaries
    FOR EACH ROW WHEN (NEW.version <> OLD.version AND (NEW.status = 'finished' OR OLD.status IN ('finished', 'abandoned')))
    EXECUTE FUNCTION reset_review();

INSERT INTO reviews (game, kind, version, queued) SELECT game, kind, version, changed FROM summaries s WHERE is_reviewed_ahead(s);
