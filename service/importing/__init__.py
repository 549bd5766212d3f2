"""Bringing games in: one from a record or a score sheet, or many from a file of lines."""
