SELECT p.external_id, p.name, played.games, played.last,
       (SELECT coalesce(json_agg(json_build_array(external_id, name) ORDER BY external_id), '[]')
        FROM players WHERE id = ANY (player_family(p.id)) AND id <> p.id)
FROM unnest(%(players)s::uuid[]) WITH ORDINALITY wanted (id, number) JOIN players p USING (id)
CROSS JOIN LATERAL (
    SELECT count(*) AS games, max(s.dated_at) AS last
    FROM seats JOIN summaries s USING (game) WHERE seats.player = p.id AND NOT s.voided
) played
ORDER BY wanted.number
