"""Score sheets: a table game as a plain list of moves, in JSON Lines or CSV."""
