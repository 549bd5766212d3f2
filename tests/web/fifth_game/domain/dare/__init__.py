"""Dare, a game of the tests' own.

Each seat is dealt three cards face up. On its turn it stakes one and rolls a die. A 1 puts the seat out; any other
face scores that many points, doubled for a heart. The best score of the seats that are still in wins.
"""
