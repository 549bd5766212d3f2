-- Bringing games in: finding what is already here by an index, and reviewing it after the games that people play here.

-- The games that came as lines of an import. The digest leaves the players out, so that they can be erased.
CREATE TABLE imported_lines (
    game   uuid PRIMARY KEY,
    app    uuid NOT NULL,
    digest bytea NOT NULL
);
CREATE INDEX imported_lines_by_digest ON imported_lines (app, digest);

-- Whether these ids, by seat, are of the game's players. Merged players are one, and an erased seat fits anyone.
CREATE FUNCTION has_players(game_id uuid, app_id uuid, ids text[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM seats s
        WHERE s.game = game_id AND s.player IS NOT NULL AND surviving_player(s.player) IS DISTINCT FROM (
            SELECT surviving_player(id) FROM players WHERE app = app_id AND external_id = ids[s.seat + 1]
        )
    );
END $$;

-- The table games that are over, by their cards. Copies of a game have the same key, however each was entered.
CREATE TABLE deals (
    game uuid PRIMARY KEY,
    app  uuid NOT NULL,
    key  text
);
CREATE INDEX deals_by_key ON deals (app, key) WHERE key IS NOT NULL;

-- Of the first 100 draws that stand, in any order. `deal_key` in service/sheets/identity.py gives the same.
CREATE FUNCTION deal_key(game_id uuid) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    void integer[] := '{}';
    undone jsonb;
BEGIN
    FOR undone IN
        SELECT jsonb_path_query(body::jsonb, '$.facts[*] ? (@.type == "undone")')
        FROM events WHERE game = game_id AND body LIKE '%"undone"%' ORDER BY version
    LOOP
        void := ARRAY(
            (SELECT unnest(void) UNION SELECT jsonb_array_elements(undone -> 'voids')::integer)
            EXCEPT SELECT jsonb_array_elements(undone -> 'restores')::integer
        );
    END LOOP;
    RETURN (
        SELECT md5(string_agg(draw, ',' ORDER BY draw COLLATE "C"))
        FROM (
            SELECT concat(fact ->> 'seat', ' ', fact ->> 'card') AS draw
            FROM (
                SELECT version, body FROM events
                WHERE game = game_id AND body LIKE '%"type":"drawn"%' AND version <> ALL (void)
                ORDER BY version LIMIT 100
            ) drawing, jsonb_array_elements(body::jsonb -> 'facts') WITH ORDINALITY facts (fact, number)
            WHERE fact ->> 'type' = 'drawn' AND fact ?& '{seat,pile,card,to}'  -- a game's own fact may share the tag
            ORDER BY version, number LIMIT 100
        ) draws
    );
EXCEPTION WHEN data_exception THEN
    RETURN NULL;  -- a damaged event is for an audit to find; it must stop no upgrade
END $$;

CREATE FUNCTION index_deal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' AND EXISTS (SELECT FROM deals WHERE game = NEW.game) THEN
        RETURN NULL;  -- a bulk import brings its keys, so as not to work them out under the append lock
    END IF;
    INSERT INTO deals VALUES (NEW.game, NEW.app, deal_key(NEW.game))
    ON CONFLICT (game) DO UPDATE SET (app, key) = (excluded.app, excluded.key);
    RETURN NULL;
END $$;

CREATE TRIGGER deal_indexed AFTER INSERT OR UPDATE OF version ON summaries FOR EACH ROW
    WHEN (NEW.dealing = 'table' AND NEW.status IN ('finished', 'abandoned') AND NEW.ended IS DISTINCT FROM 'result_only')
    EXECUTE FUNCTION index_deal();

INSERT INTO deals SELECT game, app, deal_key(game) FROM summaries
WHERE dealing = 'table' AND status IN ('finished', 'abandoned') AND ended IS DISTINCT FROM 'result_only';

-- The keys that imported a game under 0.1.0, whose events have no `app`. A sheet's id is keyed by its sender's
-- credential, so only their sheets need to be read in 0.1.0's way too.
CREATE TABLE legacy_importers AS
SELECT DISTINCT substring(e.body FROM '"actor":"([^"]*)"') AS actor
FROM games g JOIN events e ON e.game = g.id AND e.version = 1
WHERE g.imported AND e.app IS NULL;

-- What `tablelog import` has in place of a credential, when it is given no key.
CREATE TABLE import_secret AS SELECT gen_random_uuid() AS secret;

-- A game's place in the queue of reviews, where the highest goes first: games played here, then sheets and records,
-- then the lines of bulk imports, and of each the latest. Null if it is reviewed only on demand.
CREATE FUNCTION review_place(s summaries) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN is_reviewed_ahead(s) THEN s.changed - (1::bigint << 61) * CASE
        WHEN EXISTS (SELECT FROM imported_lines WHERE game = s.game) THEN 2
        WHEN (SELECT imported FROM games WHERE id = s.game) THEN 1
        ELSE 0
    END END;
END $$;

CREATE OR REPLACE FUNCTION reset_review() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    place bigint := review_place(NEW);
BEGIN
    DELETE FROM reviews WHERE game = NEW.game;
    IF place IS NOT NULL THEN
        INSERT INTO reviews (game, kind, version, queued) VALUES (NEW.game, NEW.kind, NEW.version, place)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;

UPDATE reviews r SET queued = review_place(s)
FROM summaries s JOIN games g ON g.id = s.game
WHERE s.game = r.game AND g.imported AND r.queued IS NOT NULL;
