"""The part of the state that every game has, and how the shared facts change it."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec import Struct

from domain.match import facts
from domain.match.moves import UNNAMED

Ended = Literal["played_out", "resignation", "forfeit", "time", "result_only", "turn_cap", "abandoned"]


def instance_of(card: str, copy: int) -> str:
    return card if copy == 1 else f"{card}#{copy}"


def card_of(instance: str) -> tuple[str, int]:
    card, _, copy = instance.partition("#")
    return card, int(copy) if copy else 1


def instances(cards: Iterable[str]) -> list[str]:
    seen: dict[str, int] = {}
    numbered = []
    for card in cards:
        copy = seen[card] = seen.get(card, 0) + 1
        numbered.append(card if copy == 1 else instance_of(card, copy))
    return numbered


class Pile(Struct):
    """Face-down cards. It has no order: each draw is a question to the dealer or the table.

    A pile that belongs to one seat has a key such as `well/2`.
    """

    shuffles: int = 0
    instances: list[str] = []  # `AS`, `JOKER`, `JOKER#2`; these include the cards drawn unnamed
    unnamed: int = 0
    drawn_at: dict[str, int] = {}  # the version at which each card was last seen to leave

    @property
    def size(self) -> int:
        return len(self.instances) - self.unnamed

    def cards(self) -> list[str]:
        return [instance.partition("#")[0] for instance in self.instances]

    def find(self, card: str) -> str | None:
        if card in self.instances:
            return card
        return next((each for each in self.instances if each.partition("#")[0] == card), None)


class State(Struct, kw_only=True):
    """Each game's state extends this. It is changed in place, by facts only, and must survive msgpack."""

    status: Literal["playing", "finished", "abandoned"] = "playing"
    piles: dict[str, Pile] = {}
    rolls: dict[int, int] = {}  # per seat, how many dice it has rolled
    turn: int = 0
    active: int = 0  # whose turn it is
    left: list[int] = []  # seats that resigned, forfeited or were removed
    round_scores: list[tuple[int, ...]] = []
    adjustments: dict[int, int] = {}
    winners: tuple[int, ...] = ()
    places: tuple[int, ...] = ()  # of a game known only by its result, if they were given
    ended: Ended | None = None
    voided: bool = False
    last_left: tuple[int, facts.Leaving] | None = None  # the version at which a seat last left, and how
    entered_result: facts.ResultEntered | None = None  # the latest
    # Once a finished game is adjusted: its adjustments and its winners as they were when it finished.
    at_finish: tuple[dict[int, int], tuple[int, ...]] | None = None

    def totals(self, seats: int) -> list[int]:
        totals = [sum(column) for column in zip(*self.round_scores, strict=True)] or [0] * seats
        for seat, points in self.adjustments.items():
            totals[seat] += points
        return totals


def _shuffled(state: State, fact: facts.Shuffled, version: int) -> None:
    old = state.piles.get(fact.pile) or Pile()
    state.piles[fact.pile] = Pile(old.shuffles + 1, instances(fact.cards), len(fact.cards) - fact.size)


def _drawn(state: State, fact: facts.Drawn, version: int) -> None:
    pile = state.piles[fact.pile]
    if fact.card == UNNAMED:
        pile.unnamed += 1
        return
    pile.instances.remove(instance_of(fact.card, fact.copy))
    if not fact.secret:
        pile.drawn_at[fact.card] = version


def _taken(state: State, fact: facts.Taken, version: int) -> None:
    pile = state.piles[fact.pile]
    pile.instances.remove(pile.find(fact.card) or fact.card)
    pile.drawn_at[fact.card] = version


def _named(state: State, fact: facts.Named, version: int) -> None:
    pile = state.piles[fact.pile]
    pile.instances.remove(pile.find(fact.card) or fact.card)
    pile.unnamed -= 1
    # Refusals quote `drawn_at`. Only its owner draws from a seat's own pile, so there it gives no secret away.
    if not fact.secret or fact.pile.endswith(f"/{fact.seat}"):
        pile.drawn_at[fact.card] = version


def _rolled(state: State, fact: facts.Rolled, version: int) -> None:
    state.rolls[fact.seat] = state.rolls.get(fact.seat, 0) + 1


def _turn_began(state: State, fact: facts.TurnBegan, version: int) -> None:
    state.turn, state.active = fact.turn, fact.seat


def _round_scored(state: State, fact: facts.RoundScored, version: int) -> None:
    state.round_scores.append(fact.scores)


def _adjusted(state: State, fact: facts.ScoreAdjusted, version: int) -> None:
    if state.status == "finished" and state.at_finish is None:
        state.at_finish = state.adjustments.copy(), state.winners
    state.adjustments[fact.seat] = state.adjustments.get(fact.seat, 0) + fact.points


def _seat_left(state: State, fact: facts.SeatLeft, version: int) -> None:
    state.left.append(fact.seat)
    state.last_left = version, fact.how


def _finished(state: State, fact: facts.Finished, version: int) -> None:
    state.status, state.winners = "finished", fact.winners
    if state.ended is not None:
        return  # an earlier fact has said how, or an adjustment finishes the game again
    if state.last_left is None or state.last_left[0] != version:
        state.ended = "played_out"
    else:
        state.ended = "resignation" if state.last_left[1] == "resigned" else "forfeit"


def _abandoned(state: State, fact: facts.Abandoned, version: int) -> None:
    state.status, state.winners = "abandoned", ()
    state.ended = "turn_cap" if fact.cause == "turn_cap" else "abandoned"


def _time_called(state: State, fact: facts.TimeCalled, version: int) -> None:
    state.ended = "time"


def _result_entered(state: State, fact: facts.ResultEntered, version: int) -> None:
    state.round_scores = [fact.scores] if fact.scores else []
    state.places, state.ended = fact.places, "result_only"
    state.entered_result, state.at_finish = fact, None
    if fact.scores:
        state.adjustments = {}


def _voided(state: State, fact: facts.Voided, version: int) -> None:
    state.status, state.winners, state.voided = "abandoned", (), True
    state.ended = state.ended or "abandoned"


SHARED_FOLDS: dict[type[facts.Fact], Callable[[State, Any, int], None]] = {
    facts.Shuffled: _shuffled,
    facts.Drawn: _drawn,
    facts.Taken: _taken,
    facts.Named: _named,
    facts.Rolled: _rolled,
    facts.TurnBegan: _turn_began,
    facts.RoundScored: _round_scored,
    facts.ScoreAdjusted: _adjusted,
    facts.SeatLeft: _seat_left,
    facts.Finished: _finished,
    facts.Abandoned: _abandoned,
    facts.TimeCalled: _time_called,
    facts.ResultEntered: _result_entered,
    facts.Voided: _voided,
}
