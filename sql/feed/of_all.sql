SELECT position FROM events WHERE position > %(after)s::bigint ORDER BY position LIMIT %(limit)s
