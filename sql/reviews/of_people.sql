-- For the statistics, as one JSON text: the games between people that this model has dealt with.
SELECT coalesce(json_agg(reviewed ORDER BY id), '[]')::text
FROM (
    SELECT r.game AS id, r.version, r.luck, r.loss, r.decisions, r.mistakes
    FROM reviews r JOIN summaries s USING (game, version)
    WHERE r.queued IS NOT NULL AND r.kind = %(kind)s AND r.model = %(model)s AND NOT s.simulated
      AND (%(app)s::uuid IS NULL OR s.app = %(app)s::uuid)
) reviewed
