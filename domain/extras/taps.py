from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from domain.extras.words import capital, heading, value, words
from domain.match.moves import UNNAMED, Move, Roll
from domain.match.rules import Rules
from domain.match.views import CardChance, DieChance, View

# The `data-key` of something on the table, and the words for a button to offer where the table has no such thing.
Tap = tuple[str, str]


class Shortcut(Struct, frozen=True):
    """A button that makes a move by one tap, in a row of its like: "Play" and "Macrophage"."""

    row: str
    label: str
    # Moves with the same `group` share the button. It makes them in order, and stops at one that is no longer legal.
    group: str | None = None


class Prompt(Struct):
    """What the game waits for. It is made from a view, so it can say nothing that its reader may not see."""

    task: str | None = None  # it completes "Waiting for Bo to"
    stakes: str | None = None  # a sentence for everyone: "Plague deals 3 damage, and Bo has 2 HP."
    hint: str | None = None  # for whoever enters the move: "Tap a deck to draw."


class TapSequence(Struct):
    """How a move is made.

    A move of two or more taps is made by the last, unless another move or an amount is left to choose.
    Any other move is made by its button, which appears once its taps have been made.
    """

    label: str  # its first word is shown on the piece whose tap would make the move
    taps: Sequence[Tap] = ()
    at_once: bool | None = None  # whether the last tap makes the move, if not as above
    free: tuple[str, ...] | None = None  # the fields to fill in, if not the move's own `free_fields`
    hint: str | None = None  # what the last tap will do, shown before it: "Tap a camp to play the 6♥ there"
    gives_up: bool = False  # it throws a card away, so its button is set apart
    instead_of: Mapping[str, Any] | None = None  # a move whose refusal is shown if nothing but this is left to do
    warning: str | None = None  # it stands beside the button, and then nothing but that button makes the move
    shortcut: Shortcut | None = None
    draws: bool = False  # so a real table can make it by reporting the cards that it draws


class TableContext(Struct):
    rules: Rules[Any]
    cards: Mapping[str, Any]  # the card set's, by id
    table: Any
    names: Sequence[str]
    seat: int
    is_own_seat: bool = True  # false for a scorekeeper, who enters another's moves

    def title(self, card: str) -> str:
        return "an unnamed card" if card == UNNAMED else self.rules.card_title(card)

    def whose(self, seat: int) -> str:
        return "your" if seat == self.seat and self.is_own_seat else f"{self.names[seat]}'s"

    def who(self, seat: int) -> str:
        return "you" if seat == self.seat and self.is_own_seat else self.names[seat]

    def card(self, place: str, card: str) -> Tap:
        return f"{place}:{card}", capital(self.title(card))

    def player(self, seat: int) -> Tap:
        return f"seat:{seat}", self.names[seat]


def use(name: object, label: str) -> Tap:
    """One of a card's uses. It is always a button, so a card with several asks which."""
    return f"use:{name}", label


def default_prompt(view: View, context: TableContext) -> Prompt:
    match view.chance:
        case CardChance():
            return Prompt(f"report what came from the {view.chance.pile}")
        case DieChance():
            return Prompt("roll the die")
    return Prompt()


def default_sequence(move: Move, context: TableContext) -> TapSequence:
    if isinstance(move, Roll):
        return TapSequence(str(move.value))
    fields = msgspec.to_builtins(move)
    label, card = heading(fields.pop("type")), fields.pop("card", None)
    details = [f"{words(name)} {value(each)}" for name, each in fields.items() if name not in move.free_fields]
    if not isinstance(card, str):
        return TapSequence(", ".join([label, *details]))
    return TapSequence(", ".join([f"{label} {context.title(card)}", *details]), [context.card("card", card)])
