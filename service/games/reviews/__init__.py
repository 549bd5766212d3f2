"""Reviews of games: on demand, and ahead of time."""
