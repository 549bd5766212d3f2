-- `app` is compared as a range, so that the planner cannot walk the whole log in order of position instead.
SELECT position FROM (
    (SELECT position FROM earlier_events
     WHERE app = %(app)s::uuid AND position > %(after)s::bigint ORDER BY position LIMIT %(limit)s)
    UNION ALL
    (SELECT position FROM events
     WHERE (app, position) > (%(app)s::uuid, %(after)s::bigint) AND app <= %(app)s::uuid
     ORDER BY app, position LIMIT %(limit)s)
) both_parts
ORDER BY position LIMIT %(limit)s
