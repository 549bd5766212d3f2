-- A projection for `card-impact?adjust=luck`. A row is a game's weighing, or its place in the queue of those asked for.

CREATE TABLE weighings (
    game     uuid PRIMARY KEY,
    version  integer NOT NULL,
    model    text COLLATE "C" NOT NULL,  -- the game's name, and the version of its model
    place    integer,                    -- among the games that one question queued; null once it has been dealt with
    attempts smallint NOT NULL DEFAULT 0,
    retry_at timestamptz NOT NULL DEFAULT '-infinity',  -- until then a server is at work on it
    offsets  json                        -- by trait; null too if the model failed on the game
);
CREATE INDEX weighings_queue ON weighings (model, place);

CREATE FUNCTION drop_weighing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM weighings WHERE game = NEW.game;
    RETURN NULL;
END $$;

CREATE TRIGGER changed_when_finished AFTER UPDATE OF version ON summaries
    FOR EACH ROW WHEN (NEW.version <> OLD.version AND OLD.status = 'finished') EXECUTE FUNCTION drop_weighing();
