-- The games that a lake has yet to take in, and the age of the oldest change. A change is no older than
-- its game's last event, nor than the last time that the lake was caught up.
WITH lake AS (
    SELECT coalesce(max(checkpoint), 0) AS checkpoint, max(caught_up_at) AS caught_up_at
    FROM lakes
    WHERE id = %(lake)s OR url = %(url)s
)
SELECT (SELECT count(*) FROM summaries WHERE changed > checkpoint),
       coalesce((
           SELECT greatest(0, extract(epoch FROM now() - greatest(caught_up_at, (e.body::json ->> 'recorded_at')::timestamptz)))
           FROM (SELECT game, version FROM summaries WHERE changed > checkpoint ORDER BY changed LIMIT 1) oldest
           JOIN events e USING (game, version)
       ), 0)::float8
FROM lake
