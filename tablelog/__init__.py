"""tablelog's Python interface. A game's package imports `tablelog.game`."""

import projections  # noqa: F401 (it hands the installed games to the domain)
