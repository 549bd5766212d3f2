-- The app's finished table games that have these round scores, and these draws among their first events (or among all,
-- if `within` is null). The caller compares the few that are left, fact by fact.
WITH scored AS MATERIALIZED (
    SELECT s.game, s.created, g.imported
    FROM summaries s JOIN games g ON g.id = s.game
    WHERE s.app = %(app)s::uuid AND s.kind = %(kind)s AND s.dealing = 'table' AND s.status = 'finished' AND NOT s.voided
      AND s.round_scores = %(round_scores)s::jsonb AND s.game <> %(game)s::uuid
      AND g.card_set IS NOT DISTINCT FROM %(card_set)s::text
), likely AS (
    SELECT * FROM scored
    WHERE (
        SELECT string_agg(body, '') FROM events
        WHERE game = scored.game AND version <= coalesce(%(within)s::integer, 2147483647)
    ) LIKE ALL (%(draws)s::text[])
    ORDER BY imported, created LIMIT 20
)
SELECT game::text, (SELECT string_agg(body, E'\n' ORDER BY version) FROM events WHERE game = likely.game)
FROM likely ORDER BY imported, created
