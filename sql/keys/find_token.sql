SELECT asked.number, t.game::text, t.holder
FROM unnest(%(digest)s::bytea[]) WITH ORDINALITY asked (digest, number),
LATERAL (SELECT * FROM tokens WHERE digest = asked.digest OFFSET 0) t
