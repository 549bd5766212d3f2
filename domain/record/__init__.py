"""The record: a game as JSON Lines that can be checked with no server. See docs/record-format.md."""
