"""Judging positions and moves: chances of winning, luck, the search, and the review of a whole game."""
