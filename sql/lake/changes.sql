-- The games whose summaries changed after the checkpoint, in the order of their commits.
SELECT s.game::text, s.created, s.changed, s.version, s.status IN ('finished', 'abandoned'), held.number, held.segment,
       held.changed IS NOT DISTINCT FROM s.changed
FROM summaries s
LEFT JOIN LATERAL (SELECT * FROM lake_games WHERE lake = %(lake)s::uuid AND game = s.game LIMIT 1) held ON true
WHERE s.changed > %(checkpoint)s AND s.changed <= %(target)s
ORDER BY s.changed
LIMIT %(limit)s
