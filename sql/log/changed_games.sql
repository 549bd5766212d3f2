SELECT game::text, max(position) FROM events WHERE position > %(after)s GROUP BY game
