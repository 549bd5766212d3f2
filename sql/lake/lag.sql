-- How many changed games wait for the lake (counted up to a bound), whether it has tombstones to purge,
-- and how long ago it last caught up (null if it is still to be built).
SELECT (SELECT count(*) FROM (SELECT FROM summaries WHERE changed > coalesce(l.checkpoint, 0) LIMIT 100000) waiting),
       coalesce(l.segments @? '$[*].tombstones[0]', false),
       extract(epoch FROM now() - l.caught_up_at)::float8
FROM (SELECT) one
LEFT JOIN lakes l ON (l.id = %(lake)s::uuid OR l.url = %(url)s)
    AND l.format = %(format)s AND l.checkpoint <= (SELECT last_value FROM positions)
