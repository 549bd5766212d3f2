-- A lake's manifest. One whose checkpoint is past every position ever given out belongs to another log.
SELECT id::text, format, revision, checkpoint, segments::text,
       CASE WHEN caught_up_at IS NOT NULL AND NOT EXISTS (SELECT FROM summaries WHERE changed > checkpoint)
            THEN now() ELSE caught_up_at END
FROM lakes
WHERE (id = %(lake)s::uuid OR url = %(url)s) AND checkpoint <= (SELECT last_value FROM positions)
