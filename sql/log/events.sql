SELECT e.version, e.hash, e.body,
       (SELECT json_object_agg(t.field, t.text) FROM texts t WHERE t.game = e.game AND t.version = e.version),
       e.status, e.to_act
FROM events e
WHERE e.game = %(game)s::uuid AND e.version = ANY (%(versions)s::integer[])
