"""Games that exist only to test the statistics, and are known to this process alone."""

from contextlib import contextmanager

from domain import standard_cards
from domain.match.chance import CardRequest, DieRequest
from domain.match.facts import Drawn, Rolled, RoundScored
from domain.match.rules import Options, Rules
from domain.match.state import State
from domain.registry import GAMES
from projections.lake.tables import derived, lake_format

PACK = [rank + suit for rank in ("A", "K", "Q", "J", "10") for suit in "SHDC"]
HAND = 5


class AcesState(State, kw_only=True):
    hands: list[list[str]]
    dice: list[int]


class Aces(Rules):
    """The whole pack is dealt to two pairs. Each pair rolls a die, and takes off its aces. The lower total wins."""

    name = title = "aces"
    version = 1
    min_seats = max_seats = max_turns = 4
    partnerships = ((0, 2), (1, 3))
    lowest_score_wins = shared_deals = ends_when_seat_leaves = rolls_dice = True
    gaining_draws = frozenset({"hand"})
    plain_cards = tuple(PACK)
    options_type, state_type = Options, AcesState
    move_types = fact_types = ()
    card_traits = staticmethod(standard_cards.card_traits)
    read_card = staticmethod(standard_cards.read_card)
    card_title = staticmethod(standard_cards.card_title)

    def blank(self):
        return AcesState(hands=[[], [], [], []], dice=[])

    def start(self, state, step):
        step.shuffle("pack", PACK)

    def chance(self, state):
        for seat, hand in enumerate(state.hands):
            if len(hand) < HAND:
                return CardRequest(seat, "pack", "hand", HAND - len(hand), opening=True)
        return DieRequest(len(state.dice), 6, "score") if len(state.dice) < 2 else None

    def evolve(self, state, fact):
        if isinstance(fact, Drawn):
            state.hands[fact.seat].append(fact.card)
        elif isinstance(fact, Rolled):
            state.dice.append(fact.value)

    def advance(self, state, step):
        if len(state.dice) == 2:
            aces = [sum(card[0] == "A" for card in state.hands[side] + state.hands[side + 2]) for side in (0, 1)]
            step.emit(RoundScored(1, tuple(state.dice[seat % 2] - aces[seat % 2] for seat in range(4))))
            step.finish_on_points()

    def score_round_in_play(self, state, step):
        step.emit(RoundScored(1, (0, 0, 0, 0)))

    def to_act(self, state):
        return []


Aces.__abstractmethods__ = frozenset()  # it has no moves to list, show or phrase


@contextmanager
def registered(game):
    lake_format(), derived()  # they are remembered from now on, and other processes know nothing of this game
    GAMES[game.name] = game
    try:
        yield
    finally:
        del GAMES[game.name]
