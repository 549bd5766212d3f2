-- A game that a sheet made: its tags, when it was imported, whether it is void, and the `played_at` of the sheet's own moves.
SELECT g.tags, s.created_at, s.voided, ARRAY(
    SELECT body::json ->> 'played_at' FROM events
    WHERE game = g.id AND version BETWEEN 2 AND %(version)s ORDER BY version
)
FROM games g JOIN summaries s ON s.game = g.id
WHERE g.id = %(game)s::uuid AND g.app = %(app)s::uuid
