UPDATE lakes
SET revision = revision + 1, checkpoint = %(checkpoint)s, segments = %(segments)s::jsonb,
    caught_up_at = greatest(caught_up_at, %(caught_up_at)s), written_at = now()
WHERE id = %(lake)s::uuid AND revision = %(revision)s
