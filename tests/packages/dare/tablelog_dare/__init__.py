"""Dare, a game of the tests' own: see rules.md. `play.py` imports from `domain`, as games for 0.2.0 did."""
