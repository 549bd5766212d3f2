"""How a game's package declares its own statistics and its taps. docs/reference/game-packages.md lists its files."""
