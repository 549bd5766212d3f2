"""Immunomon, the cooperative trading card game by Greg. docs/games/immunomon.md states its rules."""
