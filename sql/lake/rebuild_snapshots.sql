-- Run under the append lock. A snapshot that play has written since the game was read stays.
WITH made AS (
    SELECT game, read_to, snapshot FROM jsonb_to_recordset(%(made)s::jsonb) made (game uuid, read_to integer, snapshot jsonb)
    WHERE NOT EXISTS (
        SELECT FROM snapshots s JOIN events e USING (game, version) WHERE s.game = made.game AND s.version > made.read_to
    )
),
needless AS (DELETE FROM snapshots WHERE game IN (SELECT game FROM made WHERE snapshot IS NULL))
INSERT INTO snapshots (game, version, format, state)
SELECT game, read_to, snapshot ->> 'format', decode(snapshot ->> 'state', 'base64') FROM made WHERE snapshot IS NOT NULL
ON CONFLICT (game) DO UPDATE SET (version, format, state) = (excluded.version, excluded.format, excluded.state)
