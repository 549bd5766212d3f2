-- What it takes to word a game's events, without loading the game.
SELECT g.id::text, g.app::text, g.card_set,
       (SELECT body FROM events WHERE game = g.id AND version = 1),
       (SELECT json_object_agg(field, text) FROM texts WHERE game = g.id AND version = 1),
       (SELECT max(version) FROM events WHERE game = g.id),
       coalesce((SELECT status FROM summaries WHERE game = g.id), 'playing')
FROM games g WHERE g.id = ANY (%(games)s::uuid[])
