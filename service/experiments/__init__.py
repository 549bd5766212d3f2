"""Paired experiments: bots play two versions of a game on the same deals, in memory."""
