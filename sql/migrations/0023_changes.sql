-- What an app needs to keep a copy from the feed alone, and its own metadata on games. No stored event is touched.

-- A `Progress` as JSON. Null on events from before this migration, which get theirs in `earlier_awaited`.
ALTER TABLE events ADD COLUMN progress text;
ALTER TABLE earlier_awaited ADD COLUMN progress text;

ALTER TABLE games ADD COLUMN metadata jsonb NOT NULL DEFAULT '{}';
ALTER TABLE invitations ADD COLUMN number bigint GENERATED ALWAYS AS IDENTITY;
CREATE INDEX invitations_by_app ON invitations (app, number);

-- What has changed beside the log. A row only points: names and texts are read when it is, so erasure needs none.
CREATE TABLE changes (
    position   bigint PRIMARY KEY DEFAULT nextval('positions'),
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    app        uuid NOT NULL,
    type       text NOT NULL,
    game       uuid,
    player     uuid,
    invitation uuid,
    seat       smallint
);
CREATE INDEX changes_by_app ON changes (app, position);
CREATE INDEX changes_by_game ON changes (game, position) WHERE game IS NOT NULL;

CREATE FUNCTION last_position() RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN greatest(0, (SELECT max(position) FROM events), (SELECT max(position) FROM changes));
END $$;

CREATE OR REPLACE FUNCTION take_append_lock() RETURNS void LANGUAGE plpgsql SET lock_timeout = '5s' AS $$
DECLARE
    ignored text;
BEGIN
    ignored := set_config('idle_in_transaction_session_timeout', '15s', true);
    -- A warning is all that tells of a commit that the standby has not confirmed.
    ignored := set_config('client_min_messages', 'warning', true);
    ignored := pg_advisory_xact_lock(7461626, 1);
    IF current_setting('transaction_read_only')::boolean THEN
        RETURN;
    END IF;
    IF NOT EXISTS (SELECT FROM log_continuity WHERE written_by = xmin) THEN
        -- The clock is the one thing that a lost history and this one share. No log keeps up 100,000 positions a second.
        INSERT INTO position_gaps (last_kept, skipped_to) VALUES (
            greatest(last_position(), (SELECT max(changed) FROM summaries)),
            setval('positions', greatest(
                nextval('positions'), (100000 * extract(epoch FROM clock_timestamp() - '2025-01-01Z'))::bigint
            ))
        );
        DELETE FROM log_continuity;
        INSERT INTO log_continuity DEFAULT VALUES;
        UPDATE log_continuity SET written_by = xmin;
    END IF;
END $$;

-- A statement that fires these takes the append lock before it locks a row, or it could deadlock with a new game.
CREATE FUNCTION note_player_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM take_append_lock();
    INSERT INTO changes (app, player, type) VALUES (coalesce(NEW.app, OLD.app), coalesce(NEW.id, OLD.id), CASE
        WHEN TG_OP = 'INSERT' THEN 'player_added'
        WHEN TG_OP = 'DELETE' THEN 'player_erased'
        WHEN NEW.name <> OLD.name THEN 'player_renamed'
        WHEN NEW.merged_into IS NULL THEN 'player_unmerged'
        ELSE 'player_merged'
    END);
    RETURN NULL;
END $$;

CREATE TRIGGER added_or_erased AFTER INSERT OR DELETE ON players FOR EACH ROW EXECUTE FUNCTION note_player_change();
CREATE TRIGGER changed AFTER UPDATE ON players FOR EACH ROW
    WHEN ((NEW.name, NEW.merged_into) IS DISTINCT FROM (OLD.name, OLD.merged_into))
    EXECUTE FUNCTION note_player_change();

CREATE FUNCTION note_game_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM take_append_lock();
    IF TG_TABLE_NAME = 'games' THEN
        INSERT INTO changes (app, game, type) VALUES (NEW.app, NEW.id, TG_ARGV[0]);
    ELSE
        INSERT INTO changes (app, game, seat, player, type)
        SELECT app, id, NEW.seat, NEW.player, TG_ARGV[0] FROM games WHERE id = NEW.game;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER tags_changed AFTER UPDATE OF tags ON games FOR EACH ROW
    WHEN (NEW.tags <> OLD.tags) EXECUTE FUNCTION note_game_change('tags_changed');
CREATE TRIGGER metadata_changed AFTER UPDATE OF metadata ON games FOR EACH ROW
    WHEN (NEW.metadata <> OLD.metadata) EXECUTE FUNCTION note_game_change('metadata_changed');
CREATE TRIGGER seat_reassigned AFTER UPDATE OF player ON seats FOR EACH ROW
    WHEN (NEW.player <> OLD.player) EXECUTE FUNCTION note_game_change('seat_reassigned');

CREATE FUNCTION note_invitation_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM take_append_lock();
    IF TG_TABLE_NAME = 'invitations' THEN
        INSERT INTO changes (app, invitation, type) VALUES (NEW.app, NEW.id, 'invitation_cancelled');
    ELSE
        INSERT INTO changes (app, invitation, seat, player, type)
        SELECT app, id, NEW.seat, NEW.player, 'invitation_joined' FROM invitations WHERE id = NEW.invitation;
    END IF;
    RETURN NULL;
END $$;

-- Deferred, so that a guest who joins holds up moves for no longer than the commit.
CREATE CONSTRAINT TRIGGER joined AFTER INSERT ON invited_seats DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
    EXECUTE FUNCTION note_invitation_change();
CREATE CONSTRAINT TRIGGER cancelled AFTER UPDATE OF cancelled ON invitations DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
    WHEN (NEW.cancelled AND NOT OLD.cancelled) EXECUTE FUNCTION note_invitation_change();

-- So that a copy which starts at the feed's beginning has every player.
SELECT take_append_lock() WHERE EXISTS (SELECT FROM players);
INSERT INTO changes (app, player, type) SELECT app, id, 'player_added' FROM players;

CREATE OR REPLACE FUNCTION append(commands json, bulks jsonb) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    c record;
    conflicts uuid[] := '{}';
BEGIN
    PERFORM take_append_lock();
    FOR c IN
        WITH given AS MATERIALIZED (
            SELECT * FROM json_to_recordset(commands) AS command (
                game uuid, version integer, previous text, hash text, body text, request text, fingerprint text, rest jsonb,
                app uuid, status text, to_act smallint[], progress text, bulk integer
            )
        ), stored AS (
            INSERT INTO events (game, version, hash, body, request, fingerprint, request_span, app, status, to_act, progress)
            SELECT g.game, g.version, decode(g.hash, 'base64'), g.body,
                   decode(g.request, 'base64'), decode(g.fingerprint, 'base64'),
                   CASE WHEN g.request IS NOT NULL THEN
                       1 + coalesce(jsonb_array_length(coalesce(g.rest, bulks -> g.bulk) -> 'events'), 0)
                   END,
                   g.app, g.status, g.to_act, g.progress
            FROM given g
            WHERE g.version = 1 OR decode(g.previous, 'base64') = (
                SELECT e.hash FROM events e WHERE e.game = g.game AND e.version = g.version - 1
            )
            ON CONFLICT DO NOTHING
            RETURNING game
        )
        SELECT game, given.version, given.rest, given.bulk, stored.game IS NULL AS lost
        FROM given LEFT JOIN stored USING (game)
        WHERE stored.game IS NULL OR given.rest IS NOT NULL OR given.bulk IS NOT NULL
    LOOP
        IF c.lost THEN
            conflicts := conflicts || c.game;
        ELSE
            PERFORM append_rest(c.game, c.version, coalesce(c.rest, bulks -> c.bulk));
        END IF;
    END LOOP;
    RETURN conflicts;
END $$;

CREATE OR REPLACE FUNCTION append_rest(game_id uuid, first_version integer, rest jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF rest ? 'events' THEN
        INSERT INTO events (game, version, hash, body, app, status, to_act, progress)
        SELECT game_id, first_version + e.number, decode(e.event ->> 0, 'base64'), e.event ->> 1,
               (SELECT app FROM events WHERE game = game_id AND version = first_version),
               e.event ->> 2, translate(e.event ->> 3, '[]', '{}')::smallint[], e.event ->> 4
        FROM jsonb_array_elements(rest -> 'events') WITH ORDINALITY e (event, number);
    END IF;
    IF rest ? 'game' THEN
        PERFORM put_game(game_id, rest -> 'game');
    END IF;
    IF rest ? 'metadata' THEN
        UPDATE games SET metadata = rest -> 'metadata' WHERE id = game_id;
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
        UPDATE games SET tags = ARRAY(SELECT tag FROM unnest(tags) tag WHERE NOT rest #> '{erasure,tags}' ? tag),
                         metadata = metadata - ARRAY(SELECT jsonb_array_elements_text(rest #> '{erasure,metadata}'))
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
