"""Legal moves as taps on the table.

A game's module is found by the game's name, and has one function, `tap_sequence`. A game without one gets buttons.
"""
