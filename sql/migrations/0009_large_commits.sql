-- A long command's `rest` comes apart from it, in `bulks`, and its `bulk` is the index there. So Postgres parses it
-- once, and before the append lock is taken. The `append` of one argument stays for older servers that still run.
CREATE FUNCTION append(commands json, bulks jsonb) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    c record;
    conflicts uuid[] := '{}';
BEGIN
    PERFORM take_append_lock();
    FOR c IN
        WITH given AS MATERIALIZED (
            SELECT * FROM json_to_recordset(commands) AS command (
                game uuid, version integer, previous text, hash text, body text, request text, fingerprint text, rest jsonb,
                app uuid, status text, to_act smallint[], bulk integer
            )
        ), stored AS (
            INSERT INTO events (game, version, hash, body, request, fingerprint, request_span, app, status, to_act)
            SELECT g.game, g.version, decode(g.hash, 'base64'), g.body,
                   decode(g.request, 'base64'), decode(g.fingerprint, 'base64'),
                   CASE WHEN g.request IS NOT NULL THEN
                       1 + coalesce(jsonb_array_length(coalesce(g.rest, bulks -> g.bulk) -> 'events'), 0)
                   END,
                   g.app, g.status, g.to_act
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
