SELECT e.version, e.hash, e.body,
       (SELECT json_object_agg(t.field, json_build_object('text', t.text, 'salt', encode(t.salt, 'hex')) ORDER BY t.field)
        FROM texts t WHERE t.game = e.game AND t.version = e.version)::text
FROM events e
WHERE e.game = %(game)s::uuid AND e.version <= coalesce(%(to)s::integer, 2147483647)
ORDER BY e.version
