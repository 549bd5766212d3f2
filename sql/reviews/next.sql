-- The game to review next: the latest that has no review, or else one whose review is another model's.
-- `<` and `>` stand for `<>`, which the index could not answer.
SELECT due.game::text, due.version, current.model
FROM unnest(%(kinds)s::text[], %(models)s::text[]) current (kind, model), LATERAL (
    (SELECT game, version, model, queued FROM reviews
     WHERE queued IS NOT NULL AND kind = current.kind AND model < current.model AND retry_at <= now()
     ORDER BY model, queued DESC LIMIT 1)
    UNION ALL
    (SELECT game, version, model, queued FROM reviews
     WHERE queued IS NOT NULL AND kind = current.kind AND model > current.model AND retry_at <= now()
     ORDER BY model, queued DESC LIMIT 1)
) due
ORDER BY due.model <> '', due.queued DESC
LIMIT 1
