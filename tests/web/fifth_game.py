"""`tablelog`, with one more game that the console has never heard of."""

from domain.domination.game import Domination
from domain.registry import GAMES


class Fifth(Domination):
    name = "fifth"
    title = "Fifth Game"


if __name__ == "__main__":
    GAMES[Fifth.name] = Fifth

    from service.cli.main import main

    main()
