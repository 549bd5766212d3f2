"""What reads a game, as its caller may see it."""
