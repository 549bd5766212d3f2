"""ImmunoWars at a real table, so that a test says which cards come and what the die shows."""

import msgspec

from domain.immunowars.card_set import ImmunoWarsCardSet
from domain.match.commands import Resign
from tests.support.cards import starter_set
from tests.support.tables import Table

STARTER = starter_set("immunowars")


def card(id, type, *abilities, **fields):
    named = [{"name": id.title()} | ability for ability in abilities]
    return {"id": id, "name": id.title(), "type": type, "abilities": named, **fields}


def damage(amount):
    return {"do": "damage", "amount": amount}


def card_set(*cards):
    made = msgspec.convert({"game": "immunowars", "name": "test", "version": 1, "cards": cards}, ImmunoWarsCardSet)
    made.check()
    return made


FILLER = card("filler", "consumable", {"effects": [{"do": "heal", "amount": 1}]}, copies=30)


def starter_with(*cards):
    return card_set(*msgspec.to_builtins(STARTER.cards), FILLER, *cards)


LAB_SET = starter_with()


def of_type(facts, kind):
    return [fact for fact in facts if isinstance(fact, kind)]


class Lab(Table):
    """One hand for each seat, filled up to four. Seat 0 is about to act, and every seat has `atp`."""

    def __init__(self, *hands, atp=20, hp=None, cards=LAB_SET, game="immunowars", **options):
        super().__init__(game, len(hands), dealing="table", card_set=cards, options=options)
        for seat in range(len(hands)):
            self.roll(1 if seat else 6)
        for seat, hand in enumerate(hands):
            self.move(seat, "draw", deck=seat % 2, count=4)
            self.reveal(*[*hand.split(), *["filler"] * 4][:4])
        for board in self.state.boards:
            board.atp, board.hp = board.atp if atp is None else atp, hp or board.hp

    def move(self, seat, type, card=None, **fields):
        return self.do(seat, _move(type, card, fields))

    def refused(self, seat, type, card=None, **fields):
        return self.refusal(seat, _move(type, card, fields))

    def roll(self, value):
        return self.move(self.view().chance.seat, "roll", value=value)

    def reveal(self, *cards):
        return self.move(self.view().chance.seat, "reveal", cards=cards)

    def draw(self, card, deck=0):
        self.move(self.view().to_act[0], "draw", deck=deck)
        return self.reveal(card)

    def end_turns(self, count=1):
        return [fact for _ in range(count) for fact in self.move(self.state.active, "end_turn")]

    def resign(self, seat):
        return self.do(seat, Resign())

    @property
    def table(self):
        return self.view().table

    def seat(self, number):
        """As that seat sees itself."""
        return self.view(number).table.seats[number]

    def hp(self):
        return [seat.hp for seat in self.table.seats]

    def timers(self, seat):
        return [(each.card, each.timers) for each in self.seat(seat).infections]


def _move(type, card, fields):
    return {"type": type, **({"card": card} if card else {}), **fields}
