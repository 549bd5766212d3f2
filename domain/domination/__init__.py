"""Domination, a game of collecting and stealing suits. Its rules are in docs/games/domination.md."""
