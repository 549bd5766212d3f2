"""Small games of Immunomon at a real table, where a test says what is drawn and rolled."""

import msgspec

from domain.immunomon.cards import ImmunomonCardSet
from domain.match.chance import DieRequest
from tests.support.tables import Table

QUIET_ROLL = 18  # nobody's number, and no pathogen's


def do(effect, **fields):
    return {"do": effect, **fields}


def card(card_id, kind, **fields):
    decks = {} if kind == "pathogen" else {"decks": ["own"]}
    return {"id": card_id, "name": card_id.title(), "type": kind, "copies": 4, **decks, **fields}


def cell(card_id="cell", **fields):
    return card(card_id, "cell", **{"attack": 100, "hp": 300, **fields})


def germ(card_id="germ", **fields):
    return card(card_id, "pathogen", **{"attack": 250, "hp": 500, **fields})


def cytokine(*effects, **fields):
    return card("signal", "cytokine", effects=list(effects), **fields)


def card_set(*cards):
    made = msgspec.convert({"game": "immunomon", "name": "test", "version": 1, "cards": cards}, ImmunomonCardSet)
    made.check()
    return made


def of(kind, facts):
    return [fact for fact in facts if isinstance(fact, kind)]


class Scene(Table):
    """Seat n has number n + 1 and holds `hand`. Nobody draws unless the options say so. Seat 0 is to roll."""

    def __init__(self, *cards, hand="", seats=1, game="immunomon", **options):
        given = {each["id"] for each in cards}
        cards = [*cards, *(each for each in (cell(), germ()) if each["id"] not in given)]
        options = {"opening_hand": len(hand.split()), "draw": 0, **options}
        super().__init__(game, seats, dealing="table", options=options, card_set=card_set(*cards))
        for seat in range(seats):
            self.move("choose_deck", seat, deck="own")
        for seat in range(seats if hand else 0):
            self.move("reveal", seat, cards=hand.split())
        for seat in range(seats):
            self.move("pick_number", seat, number=seat + 1)

    def move(self, kind, seat=None, **fields):
        return self.do(self.state.active if seat is None else seat, {"type": kind, **fields})

    def refused(self, kind, seat=None, **fields):
        self._roll_if_due()
        return self.refusal(self.state.active if seat is None else seat, {"type": kind, **fields})

    def _roll_if_due(self):
        if not self.match.over and isinstance(self.rules.chance(self.state), DieRequest):
            self.roll(QUIET_ROLL)

    def act(self, kind, **fields):
        self._roll_if_due()
        return self.move(kind, **fields)

    def roll(self, value):
        return self.move("roll", value=value)

    def reveal(self, cards):
        return self.move("reveal", cards=cards.split())

    def play(self, cards, **fields):
        return [fact for each in cards.split() for fact in self.act("play", card=each, **fields)]

    def attack(self, unit, target):
        return self.act("attack", card=unit, target=target)

    def meet(self, pathogens):
        """Go on the offensive against each of these."""
        return [fact for each in pathogens.split() for fact in self.act("offensive") + self.reveal(each)]

    def end_turn(self, times=1):
        return [fact for _ in range(times) for fact in self.act("end_turn")]

    @property
    def shown(self):
        return self.view().table

    def seat(self, seat=0):
        return self.view(seat).table.seats[seat]

    def hps(self):
        return [seat.hp for seat in self.shown.seats]

    def unit(self, name):
        units = self.shown.enemies + [unit for seat in self.shown.seats for unit in seat.army]
        return next((unit for unit in units if unit.unit == name), None)
