-- How each game ended, and whether it is void.

ALTER TABLE summaries ADD COLUMN ended text, ADD COLUMN voided boolean NOT NULL DEFAULT false;

-- For games stored before this migration, as `State.ended` would have it. Read backwards, skipping what each undo
-- took back, the event that ended a game is found at once.
CREATE FUNCTION stored_ending(game_id uuid) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    at_version integer := (SELECT max(version) FROM events WHERE game = game_id);
    facts jsonb;
BEGIN
    WHILE at_version > 0 LOOP
        SELECT body::jsonb -> 'facts' INTO facts FROM events WHERE game = game_id AND version = at_version;
        IF facts @> '[{"type": "abandoned"}]' THEN
            RETURN CASE WHEN facts @> '[{"cause": "turn_cap"}]' THEN 'turn_cap' ELSE 'abandoned' END;
        ELSIF facts @> '[{"type": "finished"}]' AND NOT facts @> '[{"type": "score_adjusted"}]' THEN
            RETURN CASE
                WHEN facts @> '[{"type": "seat_left", "how": "resigned"}]' THEN 'resignation'
                WHEN facts @> '[{"type": "seat_left"}]' THEN 'forfeit'
                ELSE 'played_out'
            END;
        END IF;
        at_version := least(jsonb_path_query_first(facts, '$[*] ? (@.type == "undone").to_version')::integer, at_version - 1);
    END LOOP;
    RETURN NULL;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;  -- a damaged event is for an audit to find; it must stop no upgrade
END $$;

UPDATE summaries SET ended = stored_ending(game) WHERE status IN ('finished', 'abandoned');

-- A server of the release before may still be running, and sends neither column.
CREATE OR REPLACE FUNCTION put_summary(game_id uuid, summary jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO summaries AS old (
        game, created, changed, version, app, kind, dealing, simulated, status, scores, round_scores, winners, created_at,
        ended, voided
    )
    SELECT game_id, (SELECT position FROM events WHERE game = game_id AND version = 1), nextval('positions'),
           s.version, (SELECT app FROM games WHERE id = game_id), s.kind, s.dealing, s.simulated, s.status,
           s.scores, s.round_scores, s.winners, s.created_at,
           CASE WHEN s.status IN ('finished', 'abandoned') THEN coalesce(s.ended, stored_ending(game_id)) END,
           coalesce(s.voided, false)
    FROM jsonb_populate_record(NULL::summaries, summary) s
    ON CONFLICT (game) DO UPDATE SET
        (changed, version, status, scores, round_scores, winners, ended, voided) =
        (excluded.changed, excluded.version, excluded.status, excluded.scores, excluded.round_scores, excluded.winners,
         excluded.ended, excluded.voided);
END $$;
