-- The lake's numbers of the games that are played with a private card set.
SELECT string_agg(e.position::text, ',')
FROM card_sets s JOIN games g ON g.card_set = s.hash JOIN events e ON e.game = g.id AND e.version = 1
WHERE s.private
