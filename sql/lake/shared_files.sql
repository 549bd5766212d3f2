-- The state of the lake in S3, and the names of its segments. No row if it is still to be built.
SELECT id::text || '@' || revision, ARRAY(SELECT segment ->> 'name' FROM jsonb_array_elements(segments) segment)
FROM lakes
WHERE url = %(url)s
