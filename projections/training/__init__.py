"""Fitting a review's model on simulated games: `tablelog games fit`."""
