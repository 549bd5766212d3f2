-- The time by which a list dates a game: when it finished, as in the lake, or else when it was created.

ALTER TABLE summaries ADD COLUMN dated_at timestamptz;

CREATE FUNCTION finished_at(game_id uuid, at_version integer, dealing text) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    event jsonb;
BEGIN
    WHILE at_version > 0 LOOP
        SELECT body::jsonb INTO event FROM events WHERE game = game_id AND version = at_version;
        -- An adjustment finishes a game again, and does not move it to another day.
        IF event -> 'facts' @> '[{"type": "finished"}]' AND event ->> 'type' <> 'adjustment' THEN
            RETURN least(
                (event ->> 'recorded_at')::timestamptz,
                CASE WHEN dealing = 'table' THEN (event ->> 'played_at')::timestamptz END
            );
        END IF;
        at_version := coalesce(
            jsonb_path_query_first(event, '$.facts[*] ? (@.type == "undone").to_version')::integer, at_version - 1
        );
    END LOOP;
    RETURN NULL;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;  -- a damaged event is for an audit to find; it must stop no upgrade
END $$;

CREATE FUNCTION date_summary() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.dated_at := coalesce(
        CASE WHEN NEW.status = 'finished' THEN finished_at(NEW.game, NEW.version, NEW.dealing) END, NEW.created_at
    );
    RETURN NEW;
END $$;

CREATE TRIGGER dated BEFORE INSERT OR UPDATE OF version, status, created_at, dated_at ON summaries
    FOR EACH ROW EXECUTE FUNCTION date_summary();

UPDATE summaries SET dated_at = NULL;  -- the trigger fills it
ALTER TABLE summaries ALTER COLUMN dated_at SET NOT NULL;
CREATE INDEX summaries_by_date ON summaries (app, dated_at);
