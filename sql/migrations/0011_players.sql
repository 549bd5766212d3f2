-- Renaming and merging players. Neither touches an event or a text, so every record still verifies.

ALTER TABLE players
    ADD COLUMN merged_into uuid REFERENCES players ON DELETE CASCADE,
    ADD COLUMN former_names text[] NOT NULL DEFAULT '{}';  -- before a renaming; an erasure looks for these too
CREATE INDEX players_by_merge ON players (merged_into) WHERE merged_into IS NOT NULL;

-- `player` is always whom the seat counts for. A merge keeps here whom it was entered for, so that it can be taken back.
ALTER TABLE seats ADD COLUMN entered_as uuid REFERENCES players ON DELETE SET NULL;
CREATE INDEX seats_by_entered_as ON seats (entered_as) WHERE entered_as IS NOT NULL;

-- Equal for names that differ only in case, accents or spaces, whatever the locale. It keeps only a to z and digits,
-- so it narrows a search and does not settle one.
CREATE FUNCTION name_key(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT lower(regexp_replace(replace(normalize(name, NFKD), 'ß', 'ss') COLLATE "C", '[^A-Za-z0-9]', '', 'g'))
$$;
CREATE INDEX players_by_name_key ON players (app, name_key(name));
CREATE INDEX players_by_order ON players (app, lower(name), external_id);

CREATE FUNCTION surviving_player(player uuid) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
DECLARE
    parent uuid;
BEGIN
    LOOP
        SELECT merged_into INTO parent FROM players WHERE id = player;
        IF parent IS NULL THEN
            RETURN player;
        END IF;
        player := parent;
    END LOOP;
END $$;

-- A player, and all who were merged into them, directly or not.
CREATE FUNCTION player_family(player uuid) RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE family (id) AS (SELECT player UNION SELECT p.id FROM players p JOIN family ON p.merged_into = family.id)
        SELECT id FROM family
    );
END $$;

CREATE OR REPLACE FUNCTION put_game(game_id uuid, given jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    app_id uuid := given ->> 'app';
BEGIN
    INSERT INTO games (id, app, card_set, secret, seeds, imported, tags) VALUES (
        game_id, app_id, given ->> 'card_set', decode(given ->> 'secret', 'base64'),
        ARRAY(SELECT decode(seed, 'base64') FROM jsonb_array_elements_text(given -> 'seeds') seed),
        (given -> 'imported')::boolean, ARRAY(SELECT jsonb_array_elements_text(given -> 'tags'))
    );
    -- An old record does not rename a player, and no game brings back a name that was changed on purpose.
    INSERT INTO players AS old (app, external_id, name)
    SELECT DISTINCT ON (p.id) app_id, p.id, p.name FROM jsonb_to_recordset(given -> 'players') p (id text, name text)
    WHERE p.id IS NOT NULL
    ON CONFLICT (app, external_id) DO UPDATE SET name = excluded.name
        WHERE old.name <> excluded.name AND excluded.name <> ALL (old.former_names) AND NOT (given -> 'imported')::boolean;
    -- Nobody counts twice in a game: seats whose players have been merged with each other stay as they were entered.
    INSERT INTO seats (game, seat, player, entered_as)
    SELECT game_id, seat, CASE WHEN alone THEN survivor ELSE entered END, CASE WHEN alone THEN nullif(entered, survivor) END
    FROM (
        SELECT seat.number - 1 AS seat, entered, survivor, count(*) OVER (PARTITION BY survivor) = 1 AS alone
        FROM jsonb_array_elements(given -> 'players') WITH ORDINALITY seat (player, number)
        LEFT JOIN LATERAL (
            SELECT id AS entered, surviving_player(coalesce(merged_into, id)) AS survivor
            FROM players WHERE app = app_id AND external_id = seat.player ->> 'id' LIMIT 1
        ) known ON true
    ) seated;
END $$;
