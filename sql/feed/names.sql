-- The names in each of these games. They are read each time, as another server may have erased one.
SELECT game::text, (
    SELECT json_object_agg(field, text) FROM texts t WHERE t.game = asked.game AND version = 1 AND starts_with(field, 'name:')
)
FROM unnest(string_to_array(%(games)s, ',')::uuid[]) asked (game)
