-- The feed, and whom a game waits for after each event. No stored event is touched.

-- All three are null on events from before this migration, and on those of an older server that is still running.
ALTER TABLE events ADD COLUMN app uuid, ADD COLUMN status text, ADD COLUMN to_act smallint[];
CREATE INDEX events_by_app ON events (app, position) WHERE app IS NOT NULL;

-- In place of that index, for the events that have no `app`.
CREATE TABLE earlier_events AS SELECT g.app, e.position FROM events e JOIN games g ON g.id = e.game;
CREATE INDEX earlier_events_by_app ON earlier_events (app, position);

CREATE FUNCTION list_earlier_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO earlier_events SELECT app, NEW.position FROM games WHERE id = NEW.game;
    RETURN NULL;
END $$;

-- Deferred, because a game's row is stored after its first event.
CREATE CONSTRAINT TRIGGER without_app AFTER INSERT ON events DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.app IS NULL) EXECUTE FUNCTION list_earlier_event();

-- For events that have no `to_act`. It takes the rules to work it out, so a game gets its rows when first asked for.
CREATE TABLE earlier_awaited (
    game    uuid NOT NULL,
    version integer NOT NULL,
    status  text NOT NULL,
    to_act  smallint[] NOT NULL,
    PRIMARY KEY (game, version)
);

CREATE OR REPLACE FUNCTION append(commands json) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    c record;
    conflicts uuid[] := '{}';
BEGIN
    PERFORM take_append_lock();
    FOR c IN
        WITH given AS MATERIALIZED (
            SELECT * FROM json_to_recordset(commands) AS command (
                game uuid, version integer, previous text, hash text, body text, request text, fingerprint text, rest jsonb,
                app uuid, status text, to_act smallint[]
            )
        ), stored AS (
            INSERT INTO events (game, version, hash, body, request, fingerprint, request_span, app, status, to_act)
            SELECT g.game, g.version, decode(g.hash, 'base64'), g.body,
                   decode(g.request, 'base64'), decode(g.fingerprint, 'base64'),
                   CASE WHEN g.request IS NOT NULL THEN 1 + coalesce(jsonb_array_length(g.rest -> 'events'), 0) END,
                   g.app, g.status, g.to_act
            FROM given g
            WHERE g.version = 1 OR decode(g.previous, 'base64') = (
                SELECT e.hash FROM events e WHERE e.game = g.game AND e.version = g.version - 1
            )
            ON CONFLICT DO NOTHING
            RETURNING game
        )
        SELECT game, given.version, given.rest, stored.game IS NULL AS lost
        FROM given LEFT JOIN stored USING (game)
        WHERE stored.game IS NULL OR given.rest IS NOT NULL
    LOOP
        IF c.lost THEN
            conflicts := conflicts || c.game;
        ELSE
            PERFORM append_rest(c.game, c.version, c.rest);
        END IF;
    END LOOP;
    RETURN conflicts;
END $$;

-- What only some commands bring beside their first event.
CREATE OR REPLACE FUNCTION append_rest(game_id uuid, first_version integer, rest jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF rest ? 'events' THEN
        INSERT INTO events (game, version, hash, body, app, status, to_act)
        SELECT game_id, first_version + e.number, decode(e.event ->> 0, 'base64'), e.event ->> 1,
               (SELECT app FROM events WHERE game = game_id AND version = first_version),
               e.event ->> 2, translate(e.event ->> 3, '[]', '{}')::smallint[]
        FROM jsonb_array_elements(rest -> 'events') WITH ORDINALITY e (event, number);
    END IF;
    IF rest ? 'game' THEN
        PERFORM put_game(game_id, rest -> 'game');
    END IF;
    IF rest ? 'texts' THEN
        INSERT INTO texts (game, version, field, seat, salt, text)
        SELECT game_id, t.version, t.field, t.seat, decode(t.salt, 'base64'), t.text
        FROM jsonb_to_recordset(rest -> 'texts') t (version integer, field text, seat smallint, salt text, text text);
    END IF;
    IF rest ? 'tokens' THEN
        INSERT INTO tokens (game, holder, digest)
        SELECT game_id, key, decode(value, 'base64') FROM jsonb_each_text(rest -> 'tokens')
        ON CONFLICT (game, holder) DO UPDATE SET digest = excluded.digest;
    END IF;
    IF rest ? 'erasure' THEN
        DELETE FROM texts t USING jsonb_array_elements(rest #> '{erasure,texts}') gone
        WHERE t.game = game_id AND t.version = (gone -> 0)::integer AND t.field = gone ->> 1;
        DELETE FROM refusals r USING jsonb_array_elements(rest #> '{erasure,refusals}') gone
        WHERE r.game = game_id AND r.id = gone::bigint;
        UPDATE games SET tags = ARRAY(SELECT tag FROM unnest(tags) tag WHERE NOT rest #> '{erasure,tags}' ? tag)
        WHERE id = game_id;
        UPDATE seats SET player = NULL WHERE game = game_id AND seat = (rest #> '{erasure,seat}')::integer;
    END IF;
    IF rest ? 'summary' THEN
        PERFORM put_summary(game_id, rest -> 'summary');
    END IF;
    IF rest ? 'snapshot' THEN
        INSERT INTO snapshots (game, version, format, state)
        SELECT game_id, s.version, s.format, decode(s.state, 'base64')
        FROM jsonb_to_record(rest -> 'snapshot') s (version integer, format text, state text)
        ON CONFLICT (game) DO UPDATE SET (version, format, state) = (excluded.version, excluded.format, excluded.state);
    END IF;
END $$;
