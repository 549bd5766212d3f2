"""Games of Immunity at a real table, set up from a few words. `3D>` is a camp whose top lies sideways."""

from domain.immunity.state import Area, Camp
from domain.match.state import Pile, instances
from tests.support.tables import Table

OPENING = "2S 3S 4S 5S 6S 7S 8S 9S"


class Game(Table):
    """Moves are made by the seat that the game waits for."""

    @property
    def actor(self):
        return self.view().to_act[0]

    def seat(self, number):
        return self.view().table.seats[number]

    def reveal(self, cards):
        return self.do(self.actor, {"type": "reveal", "cards": cards.split()})

    def play(self, card, **where):
        return self.do(self.actor, play(card, **where))

    def refused(self, card, **where):
        return self.refusal(self.actor, play(card, **where))

    def waste(self, cards):
        for card in cards.split():
            self.do(self.actor, {"type": "waste", "card": card})

    def end_turn(self):
        return self.do(self.actor, {"type": "end_turn"})

    def play_run(self):
        """Play the default water on the opponent's first camp, for four points."""
        for card in ("8H", "9H", "10H", "JH"):
            self.play(card, target=1, camp=0)


def play(card, source="water", **where):
    return {"type": "play", "card": card, "from": source, **where}


def dealt(seats=2, **options):
    game = Game("immunity", seats, dealing="table", options=options)
    for _ in range(seats):
        game.reveal(OPENING)
    return game


def immunity(water="8H 9H 10H JH", camps="2C 2D 4C 4D", their_camps="7S 3D KH 5C", waste="", well=None, **options):
    """Seat 0 is about to take its turn against seat 1."""
    game = dealt(options.pop("seats", 2), **options)
    game.state.areas[0] = _area(camps, water, waste)
    game.state.areas[1] = _area(their_camps, "6S 7S 8S 9S", "")
    if well is not None:
        game.state.piles["well/0"] = Pile(1, instances(well.split()))
    return game


def _area(camps, water, waste):
    tops = [Camp(card.rstrip(">"), card.endswith(">")) for card in camps.split()]
    immune = all(camp.sideways for camp in tops)
    return Area(tops, water.split(), waste.split(), immune=immune, round_score=-2 * len(waste.split()))
