"""Race, a game small enough to be solved exactly, in which a changed card makes two games part ways.

A die picks who starts. In a turn a seat draws a card for its points, or rolls a three-sided die for as many; the bot
tosses a coin. A card may give a second draw. Six points win, and a game stalls after six turns.
"""

from collections import Counter
from functools import cache

import numpy as np

from domain.cardsets.base import Card, CardSet
from domain.match.chance import CardRequest, DieRequest
from domain.match.facts import Drawn, Fact, Finished, Rolled
from domain.match.moves import Move
from domain.match.rules import Options, Rules
from domain.match.state import State

GOAL, TURN_CAP, SIDES = 6, 6, 3


class RaceCard(Card, frozen=True, kw_only=True):
    points: int = 0
    again: bool = False


class RaceSet(CardSet, frozen=True, kw_only=True):
    cards: tuple[RaceCard, ...]


def race_set(*, star, again):
    cards = (
        RaceCard(id="star", name="Star", points=star, again=again),
        RaceCard(id="three", name="Three", points=3, copies=2),
        RaceCard(id="two", name="Two", points=2, copies=3),
        RaceCard(id="one", name="One", points=1, again=True, copies=2),
    )
    return RaceSet(game="race", name="race", version=1, cards=cards)


STRONG, WEAK = race_set(star=3, again=True), race_set(star=1, again=False)


class Choose(Move, tag="choose", frozen=True):
    what: str


class Chose(Fact, tag="chose", frozen=True):
    what: str


class RaceState(State, kw_only=True):
    points: list[int]
    awaited: str = "start"


class Race(Rules):
    name = title = "race"
    version = 1
    min_seats = max_seats = 2
    max_turns = TURN_CAP
    gaining_draws = frozenset({"hand"})
    options_type, state_type, card_set_type = Options, RaceState, RaceSet

    def __init__(self, setup, card_set):
        super().__init__(setup, card_set)
        self.cards = {card.id: card for card in card_set.cards}

    def blank(self):
        return RaceState(points=[0, 0])

    def stock(self):
        return [card.id for card in self.card_set.cards for _ in range(card.copies)]

    def start(self, state, step):
        step.shuffle("deck", self.stock())

    def chance(self, state):
        if state.awaited == "draw":
            return CardRequest(state.active, "deck", "hand")
        if state.awaited in ("start", "roll"):
            return DieRequest(state.active, SIDES if state.turn else 2, state.awaited)
        return None

    def evolve(self, state, fact):
        if isinstance(fact, Chose):
            state.awaited = fact.what
        elif isinstance(fact, Rolled):
            state.points[fact.seat] += fact.value * bool(state.turn)
            state.awaited = "move"
        elif isinstance(fact, Drawn):
            state.points[fact.seat] += self.cards[fact.card].points
            state.awaited = "draw" if self.cards[fact.card].again and state.piles["deck"].size else "move"

    def on_chance(self, state, outcome, step):
        if not state.turn:
            step.begin_turn(outcome.value - 1)
        elif state.points[state.active] >= GOAL:
            step.emit(Finished((state.active,)))
        elif state.awaited == "move":
            step.begin_turn(1 - state.active)

    def to_act(self, state):
        return [state.active]

    def legal_moves(self, state, seat):
        return [Choose("draw"), Choose("roll")] if state.piles["deck"].size else [Choose("roll")]

    def play(self, state, seat, move, step):
        step.emit(Chose(move.what))

    def greedy_move(self, state, seat, moves, rng):
        return rng.choice(moves)

    def read_card(self, text):
        return text

    def blank_card(self, card):
        return RaceCard(id=card.id, name=card.name, copies=card.copies)


Race.__abstractmethods__ = frozenset()  # it has no table to show, and nothing to phrase


class Solved:
    """Exact expectations, from the rules above in words and with none of the product's code.

    A position is (turn, the two seats' points, the deck, whether the mover must draw). Seat 0 moves first.
    """

    def __init__(self, card_set, blank=None):
        self.effects = {
            card.id: (0, False) if card.id == blank else (card.points, card.again) for card in card_set.cards
        }
        self.start = (1, (0, 0), tuple(card.id for card in card_set.cards for _ in range(card.copies)), False)
        self.outcome = cache(self._outcome)

    def after(self, position, card=None, roll=0):
        turn, points, deck, _ = position
        gain, again = self.effects[card] if card else (roll, False)
        deck = deck[: deck.index(card)] + deck[deck.index(card) + 1 :] if card else deck
        points = (points[0] + gain, points[1]) if turn % 2 else (points[0], points[1] + gain)
        stays = max(points) >= GOAL or (again and bool(deck))
        return turn + (not stays), points, deck, stays

    def steps(self, position):
        """Each next position, with its chance and the card drawn."""
        turn, points, deck, must_draw = position
        if max(points) >= GOAL or turn > TURN_CAP:
            return []
        draws = 1 if must_draw else 0.5 if deck else 0
        cards = [(draws * n / len(deck), card, self.after(position, card)) for card, n in Counter(deck).items()]
        rolls = [((1 - draws) / SIDES, None, self.after(position, roll=roll)) for roll in range(1, SIDES + 1)]
        return [step for step in cards + rolls if step[0]]

    def _outcome(self, position):
        """The means of: seat 0 wins, seat 1 wins, the length, a stall."""
        turn, points, _, _ = position
        if steps := self.steps(position):
            return sum(chance * self.outcome(following) for chance, _, following in steps)
        return np.array([points[0] >= GOAL, points[1] >= GOAL, min(turn, TURN_CAP), turn > TURN_CAP], float)

    def measures(self):
        first, _, length, stalls = self.outcome(self.start)
        found = {("first_mover_wins", None): first, ("length", None): length, ("stalls", None): stalls}
        return found | {("impact", card): self.impact(card) for card in self.effects}

    def impact(self, card):
        @cache
        def sums(position):
            total, seat = np.zeros(2), (position[0] + 1) % 2
            for chance, drawn, following in self.steps(position):
                total += chance * sums(following)
                if drawn:
                    odds = position[2].count(card) / len(position[2])
                    gain = ((drawn == card) - odds) * self.outcome(following)[seat]
                    total += chance * np.array([gain, odds * (1 - odds)])
            return total

        return np.divide(*sums(self.start))

    def worth(self, card, blanked):
        @cache
        def sums(position):
            total, seat = np.zeros(2), (position[0] + 1) % 2
            for chance, drawn, following in self.steps(position):
                if drawn == card:
                    gain = self.outcome(following)[seat] - blanked.outcome(blanked.after(position, card))[seat]
                    total += chance * np.array([gain, 1])
                else:
                    total += chance * sums(following)
            return total

        return np.divide(*sums(self.start))


def true_differences(a, b):
    one, other = Solved(a).measures(), Solved(b).measures()
    return {key: one[key] - other[key] for key in one}


def true_worths(card_set):
    solved = Solved(card_set)
    return {card.id: solved.worth(card.id, Solved(card_set, card.id)) for card in card_set.cards}
