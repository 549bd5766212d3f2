-- Finding the games that wait for a bot, and dating an ending that was entered late.

CREATE INDEX summaries_in_play_with_bots ON summaries (game) WHERE simulated AND status IN ('playing', 'paused');

-- At a real table, an ending that is no move and gives no time goes by the last move, if that gives one.
CREATE OR REPLACE FUNCTION finished_at(game_id uuid, at_version integer, dealing text) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    event jsonb;
    ended timestamptz;
BEGIN
    WHILE at_version > 0 LOOP
        SELECT body::jsonb INTO event FROM events WHERE game = game_id AND version = at_version;
        -- An adjustment finishes a game again, and does not move it to another day.
        IF ended IS NULL AND event -> 'facts' @> '[{"type": "finished"}]' AND event ->> 'type' <> 'adjustment' THEN
            ended := event ->> 'recorded_at';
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

UPDATE summaries SET dated_at = created_at  -- the trigger works it out again
WHERE dealing = 'table' AND status = 'finished' AND ended IN ('resignation', 'forfeit', 'time');
