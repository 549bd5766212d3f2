"""Games of Domination at a real table, set up from a few words. Piles are written bottom to top."""

from domain.domination.cards import SUIT_OF
from domain.domination.state import Area
from domain.match.state import Pile, instances
from domain.standard_cards import PACK
from tests.support.tables import Table


class Game(Table):
    """Moves are made by the seat that the game waits for."""

    @property
    def actor(self):
        return self.view().to_act[0]

    @property
    def table(self):
        return self.view().table

    def move(self, kind, card=None, **fields):
        return self.do(self.actor, _written(kind, card, fields))

    def refused(self, kind, card=None, **fields):
        return self.refusal(self.actor, _written(kind, card, fields))

    def reveal(self, cards):
        return self.move("reveal", cards=cards.split())

    def draw(self, card):
        self.move("draw")
        return self.reveal(card)

    def keep(self, cards):
        return [fact for card in cards.split() for fact in self.move("keep", card)]

    def held(self, seat):
        return " ".join(card for pile in self.table.seats[seat].piles for card in pile.cards)

    def finish_round(self):
        """Draw the one card left in the pack, and discard it."""
        (card,) = self.state.piles["pack"].cards()
        self.draw(card)
        return self.move("discard", card)


def _written(kind, card, fields):
    return {"type": kind, **({"card": card} if card else {}), **fields}


def dealt(*hands, **options):
    game = Game("domination", len(hands), dealing="table", options=options)
    for hand in hands:
        game.reveal(hand)
    return game


def domination(*seats, pack=None, **options):
    """Seat 0 is about to take its turn. Cards that are not named are in the pack, or out if `pack` is given."""
    game = dealt(*(f"{rank}S {rank}H {rank}D" for rank in range(2, 2 + len(seats))), **options)
    game.state.areas = [Area(dealt=3) for _ in seats]
    rest = list(PACK)
    for area, cards in zip(game.state.areas, seats, strict=True):
        for card in cards.split():
            area.piles.setdefault(SUIT_OF[card], []).append(card)
            rest.remove(card)
    in_pack = rest[:] if pack is None else pack.split()
    for card in in_pack:
        rest.remove(card)
    game.state.piles["pack"], game.state.out = Pile(1, instances(in_pack)), rest
    return game
