-- The one way into the log. Binary values travel in the JSON as base64.

-- Held until commit by whatever takes positions, so that a reader who follows them can skip none.
-- A server that hangs or is cut off in mid-transaction loses its session, and so cannot stop all the others.
CREATE FUNCTION take_append_lock() RETURNS void LANGUAGE sql SET lock_timeout = '5s' AS $$
    SELECT set_config('idle_in_transaction_session_timeout', '15s', true);
    SELECT pg_advisory_xact_lock(7461626, 1)
$$;

CREATE FUNCTION put_summary(game_id uuid, summary jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO summaries AS old (
        game, created, changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at
    )
    SELECT game_id, (SELECT position FROM events WHERE game = game_id AND version = 1), nextval('positions'),
           s.version, (SELECT app FROM games WHERE id = game_id), s.kind, s.dealing, s.simulated, s.status,
           s.scores, s.round_scores, s.winners, s.created_at
    FROM jsonb_populate_record(NULL::summaries, summary) s
    ON CONFLICT (game) DO UPDATE SET
        (changed, version, status, scores, round_scores, winners) =
        (excluded.changed, excluded.version, excluded.status, excluded.scores, excluded.round_scores, excluded.winners);
END $$;

CREATE FUNCTION put_game(game_id uuid, given jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    app_id uuid := given ->> 'app';
BEGIN
    INSERT INTO games (id, app, card_set, secret, seeds, imported, tags) VALUES (
        game_id, app_id, given ->> 'card_set', decode(given ->> 'secret', 'base64'),
        ARRAY(SELECT decode(seed, 'base64') FROM jsonb_array_elements_text(given -> 'seeds') seed),
        (given -> 'imported')::boolean, ARRAY(SELECT jsonb_array_elements_text(given -> 'tags'))
    );
    -- An old record does not rename a player.
    INSERT INTO players AS old (app, external_id, name)
    SELECT DISTINCT ON (p.id) app_id, p.id, p.name FROM jsonb_to_recordset(given -> 'players') p (id text, name text)
    WHERE p.id IS NOT NULL
    ON CONFLICT (app, external_id) DO UPDATE SET name = excluded.name
        WHERE old.name <> excluded.name AND NOT (given -> 'imported')::boolean;
    INSERT INTO seats (game, seat, player)
    SELECT game_id, p.number - 1, (SELECT id FROM players WHERE app = app_id AND external_id = p.player ->> 'id')
    FROM jsonb_array_elements(given -> 'players') WITH ORDINALITY p (player, number);
END $$;

-- Each command is stored whole or not at all, and only on top of the hash that it was decided on.
-- A batch holds one command for a game at most.
-- Returns the games whose commands were not stored: another writer got there first, or the
-- idempotency key has been used.
CREATE FUNCTION append(commands json) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    c record;
    conflicts uuid[] := '{}';
BEGIN
    PERFORM take_append_lock();
    FOR c IN
        WITH given AS MATERIALIZED (
            SELECT * FROM json_to_recordset(commands) AS command (
                game uuid, version integer, previous text, hash text, body text, request text, fingerprint text, rest jsonb
            )
        ), stored AS (
            INSERT INTO events (game, version, hash, body, request, fingerprint, request_span)
            SELECT g.game, g.version, decode(g.hash, 'base64'), g.body,
                   decode(g.request, 'base64'), decode(g.fingerprint, 'base64'),
                   CASE WHEN g.request IS NOT NULL THEN 1 + coalesce(jsonb_array_length(g.rest -> 'events'), 0) END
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
CREATE FUNCTION append_rest(game_id uuid, first_version integer, rest jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF rest ? 'events' THEN
        INSERT INTO events (game, version, hash, body)
        SELECT game_id, first_version + e.number, decode(e.event ->> 0, 'base64'), e.event ->> 1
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
