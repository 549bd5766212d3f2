from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from domain.cardsets.effects import Effect
from domain.immunowars.cards import Cards
from domain.immunowars.tasks import Task
from domain.match.state import State

PILE = "deck"  # both decks: they take opposite ends of one shuffle
OPENING_HAND = 4
HAND_LIMIT = 7
AWAKENING_ATP = 2
ACTIONS = 3
MAX_ACTIONS = 10  # in one turn, so that a card which gives actions cannot make it endless
MODES = {"normal": (10, 0), "blitzkrieg": (6, 2)}  # HP and ATP

Phase = Literal["opening", "tactical", "countdown"]
Condition = Literal["alive", "dead", "left"]


class Deck(Struct):
    size: int = 0
    top: str | None = None  # fixed by a peek: it counts in `size`, but has left the pile
    peeked_by: list[int] = []


class Worn(Struct):
    card: str
    armour: int  # 0 on an Immunocard


class Case(Struct):
    """One seat's timers on an infection."""

    timers: int | None  # None for chronic
    heavy: bool = False
    fresh: bool = True  # its first Countdown is still to come


class Infection(Struct):
    number: int
    card: str
    ability: int
    by: int
    mutated: bool
    cases: dict[int, Case] = {}  # by seat


class LastingCard(Struct):
    """One use of an ability with timers, on a card that is no infection."""

    number: int
    card: str
    ability: int
    by: int
    cases: dict[int, Case] = {}  # by seat
    on_table: bool = False  # the card itself lies with its timers; otherwise it is equipped, or still resolving


class Board(Struct):
    """One seat's tokens and cards."""

    hp: int = 0
    atp: int = 0
    condition: Condition = "alive"
    hand: list[str] = []
    equipped: list[Worn] = []
    face_down: list[str] = []  # vaccines
    face_up: list[str] = []  # vaccines that have been shown
    known: list[str] = []  # those of its hidden cards that everyone saw in an offer
    # While all its unnamed cards date from before a reshuffle: the cards that they can be.
    could_hold: list[str] | None = None

    def worn(self, card: str | None, copy: int = 1) -> Worn | None:
        """Copies of one card count from the oldest."""
        copies = [each for each in self.equipped if each.card == card]
        return copies[copy - 1] if copy <= len(copies) else None

    def copy_of(self, worn: Worn) -> int:
        copies = (each for each in self.equipped if each.card == worn.card)
        return next(number for number, each in enumerate(copies, 1) if each is worn)

    def armoured(self) -> list[Worn]:
        return [each for each in self.equipped if each.armour]


class ImmunoWarsState(State, kw_only=True):
    boards: list[Board]
    decks: list[Deck]
    phase: Phase = "opening"
    agenda: list[Task] = []  # the next task is the last
    opening_rolls: dict[int, int] = {}
    aside: list[tuple[str, int]] = []  # opening draws that will go back, each with its deck
    discards: list[str] = []
    resolving: list[str] = []  # played or sprung, and not yet discarded
    out: list[str] = []  # the face-up cards of seats that left
    infections: list[Infection] = []
    infections_played: int = 0
    lasting: list[LastingCard] = []
    lasting_played: int = 0
    actions_left: int = 0
    actions_given: int = 0
    offered: list[str] = []  # this turn, and not sold
    mass_mutation: bool = False
    reshuffled_turn: int = 0

    def alive(self, seat: int) -> bool:
        return self.boards[seat].condition == "alive"

    def living(self, first: int = 0) -> list[int]:
        """The living seats in turn order, from `first`."""
        seats = len(self.boards)
        return [seat % seats for seat in range(first, first + seats) if self.boards[seat % seats].condition == "alive"]

    def infections_on(self, seat: int) -> list[Infection]:
        return [each for each in self.infections if seat in each.cases]

    def infection(self, number: int) -> Infection | None:
        for each in self.infections:
            if each.number == number:
                return each
        return None

    def lasting_on(self, seat: int) -> list[LastingCard]:
        return [each for each in self.lasting if seat in each.cases]

    def lasting_card(self, number: int) -> LastingCard | None:
        return next((each for each in self.lasting if each.number == number), None)


def lasting_effects(state: ImmunoWarsState, cards: Cards, seat: int, but_infection: int = 0) -> Iterator[Effect]:
    """The effects of the seat's equipped cards and of all its timers. Callers pick out the kind that they need."""
    for worn in state.boards[seat].equipped:
        yield from cards[worn.card].passive
    for infection in state.infections:
        if seat in infection.cases and infection.number != but_infection:
            yield from cards[infection.card].abilities[infection.ability].each_turn(infection.cases[seat].heavy)
    for lasting in state.lasting:
        if case := lasting.cases.get(seat):
            ability = cards[lasting.card].abilities[lasting.ability]
            yield from ability.once(case.heavy) + ability.each_turn(case.heavy)
