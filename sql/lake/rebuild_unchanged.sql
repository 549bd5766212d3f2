-- The position of each summary that stands for the game exactly as it was read.
SELECT s.game::text, s.changed
FROM jsonb_to_recordset(%(made)s::jsonb) made (game uuid, read_to integer, tags text[])
JOIN summaries s ON s.game = made.game AND s.version = made.read_to
JOIN games g ON g.id = made.game AND g.tags = made.tags
