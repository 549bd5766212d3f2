"""A simulated game of Immunity, as a scorekeeper at a real table would enter it."""

from functools import cache
from itertools import groupby

import msgspec

from domain.match.facts import Drawn
from tests.support.server import ok
from tests.support.tables import Table


class Script:
    """`bodies` are for POST …/moves. The result comes from the same game played with the server dealing."""

    def __init__(self, seats, rounds, seed):
        played = Table("immunity", seats, options={"rounds": rounds}, seed=seed).play_out("greedy")
        self.seats, self.options = seats, {"rounds": rounds}
        self.scores, self.winners = played.view().scores, list(played.view().winners)
        self.bodies = []
        for event in played.events:
            if event.type == "move":
                self.bodies.append({"seat": event.seat, "move": msgspec.to_builtins(event.move)})
            draws = [fact for fact in event.facts if isinstance(fact, Drawn)]
            for seat, run in groupby(draws, key=lambda draw: draw.seat):
                self.bodies.append({"seat": seat, "move": {"type": "reveal", "cards": [draw.card for draw in run]}})

    def start(self, app, players=None, **fields):
        return app.new_game(players=players or self.seats, dealing="table", options=self.options, **fields)

    def entered(self, app, count=None, **fields):
        """A game with that many of the moves made, or all."""
        game = self.start(app, **fields)
        enter(game, self.bodies[:count])
        return game


@cache
def script(seats=2, rounds=1, seed=0):
    return Script(seats, rounds, seed)


def enter(game, bodies):
    return ok(game.referee.post(f"{game.path}/moves/batch", {"moves": bodies}))
