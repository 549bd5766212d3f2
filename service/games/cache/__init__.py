"""Games in memory, and word of their changes."""
