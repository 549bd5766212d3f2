-- Finding games by part of a name or tag without reading them all, and with no extension.

-- Each name and tag that is in use, once. A term goes with its last use, so an erasure reaches it.
CREATE TABLE search_terms (
    term     text NOT NULL,
    trigrams text[] NOT NULL
);

-- Of its digits and its plain Latin, Greek and Cyrillic letters, in lower case whatever the locale.
CREATE FUNCTION trigrams_of(term text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    key text := regexp_replace(translate(
        lower(normalize(term, NFKD) COLLATE "C"),
        'ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩςАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯᲀᲁᲂᲃᲄᲅᲆ',
        'αβγδεζηθικλμνξοπρστυφχψωσабвгдежзийклмнопрстуфхцчшщъыьэюявдосттъ'
    ), '[^a-z0-9α-ωа-я]', '', 'g');
BEGIN
    RETURN ARRAY(SELECT substr(key, place, 3) FROM generate_series(1, length(key) - 2) place);
END $$;

-- A name in an imported record can be too long for a B-tree.
CREATE INDEX texts_by_name ON texts (left(text, 100)) WHERE version = 1 AND field ^@ 'name:';
CREATE INDEX players_by_name ON players (name);
CREATE INDEX games_by_tag ON games USING gin (tags) WITH (fastupdate = off) WHERE tags <> '{}';

INSERT INTO search_terms
SELECT term, trigrams_of(term) FROM (
    SELECT text FROM texts WHERE version = 1 AND field ^@ 'name:'
    UNION SELECT name FROM players
    UNION SELECT unnest(tags) FROM games
) used (term);
CREATE INDEX search_terms_by_term ON search_terms USING hash (term);
ALTER TABLE search_terms REPLICA IDENTITY FULL;
-- With `fastupdate`, every search would read a list of the latest terms.
CREATE INDEX search_terms_by_trigram ON search_terms USING gin (trigrams) WITH (fastupdate = off);

-- The games whose tags or names, as entered or as they are now, hold this very term. Some may come twice.
CREATE FUNCTION games_with_term(term text) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT game FROM texts WHERE version = 1 AND field ^@ 'name:' AND left(text, 100) = left(term, 100) AND text = term
    UNION ALL
    SELECT game FROM players p JOIN seats s ON s.player = p.id WHERE p.name = term
    UNION ALL
    SELECT id FROM games WHERE tags <> '{}' AND tags @> ARRAY[term]
$$;

-- Whatever adds a name or a tag holds the append lock, so no term is dropped while a use of it is being committed.
-- Plans are kept for the session, and one that was made for tiny tables must not read large ones whole.
CREATE FUNCTION keep_search_terms() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    added text[];
    removed text[];
    one text;
BEGIN
    IF TG_TABLE_NAME = 'games' THEN
        added := NEW.tags;
        removed := OLD.tags;
    ELSIF TG_TABLE_NAME = 'texts' THEN
        added := ARRAY[NEW.text];
        removed := ARRAY[OLD.text];
    ELSE
        added := ARRAY[NEW.name];
        removed := ARRAY[OLD.name];
    END IF;
    IF TG_OP <> 'DELETE' THEN
        FOREACH one IN ARRAY added LOOP
            IF NOT EXISTS (SELECT FROM search_terms WHERE term = one) THEN
                INSERT INTO search_terms VALUES (one, trigrams_of(one));
            END IF;
        END LOOP;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        PERFORM take_append_lock();
        FOREACH one IN ARRAY removed LOOP
            CONTINUE WHEN one = ANY (added);
            DELETE FROM search_terms WHERE term = one
                AND NOT EXISTS (SELECT FROM players WHERE name = one) AND NOT EXISTS (SELECT FROM games_with_term(one));
        END LOOP;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER search_new_tags AFTER INSERT ON games FOR EACH ROW
    WHEN (NEW.tags <> '{}') EXECUTE FUNCTION keep_search_terms();
CREATE TRIGGER search_changed_tags AFTER UPDATE OF tags ON games FOR EACH ROW
    WHEN (NEW.tags <> OLD.tags) EXECUTE FUNCTION keep_search_terms();
CREATE TRIGGER search_new_name AFTER INSERT ON texts FOR EACH ROW
    WHEN (NEW.version = 1 AND NEW.field ^@ 'name:') EXECUTE FUNCTION keep_search_terms();
CREATE TRIGGER search_erased_name AFTER DELETE ON texts FOR EACH ROW
    WHEN (OLD.version = 1 AND OLD.field ^@ 'name:') EXECUTE FUNCTION keep_search_terms();
CREATE TRIGGER search_player AFTER INSERT OR DELETE ON players FOR EACH ROW EXECUTE FUNCTION keep_search_terms();
CREATE TRIGGER search_renamed_player AFTER UPDATE OF name ON players FOR EACH ROW
    WHEN (NEW.name <> OLD.name) EXECUTE FUNCTION keep_search_terms();
