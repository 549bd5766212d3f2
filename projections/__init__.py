"""What is derived from the log, and can be thrown away and made again."""

from domain.registry import GAMES
from projections.packages import find_games

# `service` and `tablelog` import this package too, so every process of tablelog's finds the same games.
GAMES.find = find_games
