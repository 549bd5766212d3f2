-- One row: where the log stood when a name was last erased. What a server worded for a later event is still right.
CREATE TABLE last_erasure (position bigint NOT NULL);
INSERT INTO last_erasure VALUES (0);

CREATE FUNCTION note_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE last_erasure SET position = (SELECT max(position) FROM events);
    RETURN NULL;
END $$;

CREATE TRIGGER name_erased AFTER DELETE ON texts FOR EACH ROW WHEN (OLD.version = 1) EXECUTE FUNCTION note_erasure();
