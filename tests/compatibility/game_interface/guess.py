"""A game written against the interface of 0.1.0, in one class and with that release's names. Never edit it.

Each seat holds one hidden card. On its turn it guesses the colour of the next seat's card, which is then shown and
replaced. A right guess scores a roll of the die. The game ends after eight turns.
"""

from typing import Literal

from msgspec import Struct

from domain import standard_cards
from domain.match.chance import CardRequest, DieRequest, Request
from domain.match.facts import Drawn, Fact, Rolled, RoundScored
from domain.match.moves import UNNAMED, Move, Order
from domain.match.narration import counted
from domain.match.refusal import Refusal
from domain.match.rules import Luck, Options, Rules, ScorePart
from domain.match.state import State

TURNS = 8


class Call(Move, tag="call", frozen=True):
    colour: Literal["red", "black"]


class Shown(Fact, tag="shown", frozen=True):
    seat: int
    card: str
    right: bool


class GuessState(State, kw_only=True):
    held: list[str | None]
    points: list[int]
    shown: list[str] = []
    rolling: bool = False


class GuessTable(Struct):
    held: list[str | None]


class Guess(Rules[GuessState]):
    name = "guess"
    title = "Guess"
    version = 1
    min_seats = 2
    max_seats = 3
    max_turns = 100
    hidden_cards = True
    gaining_draws = frozenset({"hand"})

    options_type = Options
    state_type = GuessState
    table_type = GuessTable
    move_types = (Call,)
    fact_types = (Shown,)

    read_card = staticmethod(standard_cards.read_card)
    card_title = staticmethod(standard_cards.card_title)

    def blank(self):
        return GuessState(held=[None] * self.seats, points=[0] * self.seats)

    def start(self, state, step):
        step.shuffle("pack", self.stock())

    def evolve(self, state, fact):
        if isinstance(fact, Drawn):
            state.held[fact.seat] = fact.card
        elif isinstance(fact, Shown):
            state.held[fact.seat], state.rolling = None, fact.right
            state.shown.append(fact.card)
        elif isinstance(fact, Rolled):
            state.points[fact.seat] += fact.value
            state.rolling = False

    def chance(self, state) -> Request | None:
        if state.rolling:
            return DieRequest(state.active, 6, "a right guess")
        return CardRequest(state.held.index(None), "pack", "hand", secret=True) if None in state.held else None

    def play(self, state, seat, move: Order, step):
        if seat != state.active:
            raise Refusal("not_your_turn", f"It is seat {state.active}'s turn.")
        step.veil()
        target = (seat + 1) % self.seats
        card = state.held[target]
        step.emit(Shown(target, card, (card[-1] in "HD") == (move.colour == "red")))

    def advance(self, state, step):
        if self.chance(state):
            return
        if state.turn == TURNS:
            self.leave(state, state.active, step)
        else:
            step.begin_turn(state.turn % self.seats)

    def leave(self, state, seat, step):
        step.emit(RoundScored(1, tuple(state.points)))
        step.finish_on_points()

    def to_act(self, state):
        return [state.active]

    def legal_moves(self, state, seat):
        return [Call("red"), Call("black")] if seat == state.active else []

    def stock(self):
        return standard_cards.PACK

    def census(self, state):
        return state.shown + [card for card in state.held if card]

    def table(self, state, viewer):
        return GuessTable([card if viewer.sees(seat) else card and UNNAMED for seat, card in enumerate(state.held)])

    def phrase(self, fact, names):
        if isinstance(fact, Shown):
            return f"{names[fact.seat]} showed {self.card_title(fact.card)}"
        return f"{names[fact.seat]} won {counted(fact.value, 'point')}" if isinstance(fact, Rolled) else None

    def card_traits(self, card):
        return {"type": "card"}

    def score_parts(self, state, fact):
        return [ScorePart(fact.seat, fact.value, "a right guess")] if isinstance(fact, Rolled) else []

    def greedy_move(self, state, seat, moves, luck: Luck):
        return luck.choice(moves)
