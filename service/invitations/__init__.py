"""Invitations: a code that people join under, until the table is full and the game starts."""
