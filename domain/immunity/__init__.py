"""Immunity, a game by Don Smith. Its rules are in docs/games/immunity.md."""
