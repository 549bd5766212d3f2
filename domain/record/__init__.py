"""The record: a game as JSON Lines that can be checked with no server. See docs/reference/record-format.md."""
