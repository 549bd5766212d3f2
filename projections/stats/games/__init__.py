"""Each game's own statistics: `STATISTICS` in the module that has the game's name. A game need not have one."""
