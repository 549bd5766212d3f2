-- Titles: an app's own games, which have results but no rules.

CREATE TABLE titles (
    app   uuid NOT NULL,
    name  text NOT NULL,
    title text NOT NULL,
    wins  text NOT NULL,  -- for the results to come: each stored one has its own
    PRIMARY KEY (app, name)
);

-- Of a game that is known only by its result. One from before this migration has none until its next event or a rebuild.
ALTER TABLE summaries ADD COLUMN result jsonb;

CREATE OR REPLACE FUNCTION put_summary(game_id uuid, summary jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO summaries AS old (
        game, created, changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at,
        ended, voided, result
    )
    SELECT game_id, (SELECT position FROM events WHERE game = game_id AND version = 1), nextval('positions'),
           s.version, (SELECT app FROM games WHERE id = game_id), s.kind, s.dealing, s.simulated, s.status,
           s.scores, s.round_scores, s.winners, s.created_at,
           CASE WHEN s.status IN ('finished', 'abandoned') THEN coalesce(s.ended, stored_ending(game_id)) END,
           coalesce(s.voided, false), s.result
    FROM jsonb_populate_record(NULL::summaries, summary) s
    ON CONFLICT (game) DO UPDATE SET
        (changed, version, status, scores, round_scores, winners, ended, voided, result) =
        (excluded.changed, excluded.version, excluded.status, excluded.scores, excluded.round_scores, excluded.winners,
         excluded.ended, excluded.voided, excluded.result);
END $$;

-- However a title's first result comes, in a file or as a record, the app gets the title in the same commit.
CREATE FUNCTION add_title() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO titles VALUES (NEW.app, NEW.kind, NEW.result ->> 'title', NEW.result ->> 'wins') ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER add_title AFTER INSERT ON summaries
    FOR EACH ROW WHEN (NEW.result ->> 'title' IS NOT NULL) EXECUTE FUNCTION add_title();

-- An adjustment or an amendment finishes a game again, and does not move it to another day.
CREATE OR REPLACE FUNCTION finished_at(game_id uuid, at_version integer, dealing text) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    event jsonb;
    ended timestamptz;
    settled boolean := false;
BEGIN
    WHILE at_version > 0 LOOP
        SELECT body::jsonb INTO event FROM events WHERE game = game_id AND version = at_version;
        IF NOT settled AND event -> 'facts' @> '[{"type": "finished"}]' AND event ->> 'type' <> 'adjustment' THEN
            ended := event ->> 'recorded_at';
            settled := event ->> 'type' <> 'amendment';  -- else it counts only if it closed a game in play
            EXIT WHEN dealing <> 'table';
            IF event ? 'played_at' THEN
                RETURN least(ended, (event ->> 'played_at')::timestamptz);
            END IF;
        END IF;
        IF ended IS NOT NULL AND event ->> 'type' = 'move' THEN
            EXIT WHEN NOT event ? 'played_at';
            RETURN least((event ->> 'recorded_at')::timestamptz, (event ->> 'played_at')::timestamptz);
        END IF;
        at_version := coalesce(
            jsonb_path_query_first(event, '$.facts[*] ? (@.type == "undone").to_version')::integer, at_version - 1
        );
    END LOOP;
    RETURN ended;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;  -- a damaged event is for an audit to find; it must stop no upgrade
END $$;
