from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from domain.match.chance import pile_name
from domain.match.facts import Abandoned, Fact, Finished, Named, Shuffled, TurnBegan, Waived
from domain.match.state import SHARED_FOLDS, State
from domain.message import Message, message
from domain.refusal import Refusal

if TYPE_CHECKING:
    from domain.match.parts.play import PlayPart


class DryRunStopped(Exception):
    """A dry run has reached something that depends on a hidden card."""


class Step:
    """Collects the facts of one event. Each is folded into the state at once, so rules read on from it."""

    __slots__ = ("dry_run", "facts", "reached_hidden", "rules", "state", "version", "waiver")

    def __init__(
        self, rules: PlayPart[Any], state: State, version: int, dry_run: bool = False, waiver: bool = False
    ) -> None:
        self.rules = rules
        self.state = state
        self.version = version
        self.dry_run = dry_run
        self.waiver = waiver
        self.facts: list[Fact] = []
        self.reached_hidden = False

    def emit(self, fact: Fact) -> None:
        self.facts.append(fact)
        shared = SHARED_FOLDS.get(type(fact))
        if shared is not None:
            shared(self.state, fact, self.version)
        self.rules.evolve(self.state, fact)

    def refuse_unless_waived(self, refusal: Refusal) -> None:
        """For a rule that a real table can break and play on. If this returns, carry the move out all the same.

        A move that cannot be carried out, such as of a card that is not there, raises its refusal instead.
        """
        assert refusal.code in self.rules.waivable, f"{refusal.code} is not listed in `waivable`"
        if not self.waiver:
            refusal.waivable = True
            raise refusal
        if Waived(refusal.code) not in self.facts:
            self.emit(Waived(refusal.code))

    def reach_hidden(self) -> None:
        """Call before anything that depends on a card hidden from the mover: a dry run ends here."""
        self.reached_hidden = True
        if self.dry_run:
            raise DryRunStopped

    veil = reach_hidden  # the name that games written against 0.1.0 call

    def shuffle(self, pile: str, cards: Iterable[str]) -> None:
        """Make the pile afresh from these cards."""
        held = tuple(sorted(cards))
        self.emit(Shuffled(pile, len(held), held))

    def shuffle_in(self, pile: str, cards: Iterable[str] = ()) -> None:
        """Add these cards to what the pile holds, and shuffle it."""
        old = self.state.piles[pile]
        held = tuple(sorted([*old.cards(), *cards]))
        self.emit(Shuffled(pile, len(held) - old.unnamed, held))

    def name(self, seat: int, pile: str, card: str, *, secret: bool = False) -> None:
        """At a real table, settle that a card which this seat drew unnamed from that pile is `card`."""
        if self.rules.pile_has_secrets(self.state, pile):
            self.reach_hidden()
        find_in_pile(self.state, pile, card)
        self.emit(Named(seat, pile, card, secret))

    def begin_turn(self, seat: int) -> None:
        """Start that seat's turn, or abandon the game if it has reached its cap on turns."""
        if self.state.turn >= self.rules.max_turns:
            self.emit(Abandoned("turn_cap"))
        else:
            self.emit(TurnBegan(seat, self.state.turn + 1))

    def finish_on_points(self) -> None:
        """The best total wins, among the sides that nobody has left."""
        rule, state = self.rules.win_rule, self.state
        seated = set(self.rules.seated(state)).intersection(rule.contenders(state.left))
        self.emit(Finished(rule.leaders(state.totals(rule.seats), seated)))


def find_in_pile(state: State, key: str, card: str) -> str:
    pile = state.piles[key]
    instance = pile.find(card)
    if instance is None:
        version = pile.drawn_at.get(card)
        why = came_out(version) if version else message("no copy of it is left there")
        said = "{card} cannot come from the {pile}: {why}."
        raise Refusal("card_not_in_pile", said, card=card, pile=pile_name(key), why=why)
    return instance


def came_out(version: int | None) -> Message:
    """Why a card is not in its pile. None is for an event of the refused command itself, which has no version."""
    if version is None:
        return message("it came out in an earlier one of these moves")
    return message("it came out at version {drawn_at}", drawn_at=version)
