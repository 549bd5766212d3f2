from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from domain.match.moves import UNNAMED, Move, Roll
from domain.match.rules import Rules
from service.web.wording import capital, heading, value, words

# The `data-key` of something on the table, and the words for a button to offer where the table has no such thing.
Tap = tuple[str, str]


class TapSequence(Struct):
    """How a move is made. After two taps it is made at once, unless another move or an amount is left to choose."""

    label: str
    taps: Sequence[Tap] = ()
    at_once: bool = False  # even after one tap
    free: tuple[str, ...] | None = None  # the fields to fill in, if not the move's own `free_fields`


class TableContext(Struct):
    rules: Rules[Any]
    cards: Mapping[str, Any]  # the card set's, by id
    table: Any
    names: Sequence[str]
    seat: int

    def title(self, card: str) -> str:
        return "an unnamed card" if card == UNNAMED else self.rules.card_title(card)

    def card(self, place: str, card: str) -> Tap:
        return f"{place}:{card}", capital(self.title(card))

    def player(self, seat: int) -> Tap:
        return f"seat:{seat}", self.names[seat]


def default_sequence(move: Move, context: TableContext) -> TapSequence:
    if isinstance(move, Roll):
        return TapSequence(str(move.value))
    fields = msgspec.to_builtins(move)
    label, card = heading(fields.pop("type")), fields.pop("card", None)
    details = [f"{words(name)} {value(each)}" for name, each in fields.items() if name not in move.free_fields]
    if not isinstance(card, str):
        return TapSequence(", ".join([label, *details]))
    return TapSequence(", ".join([f"{label} {context.title(card)}", *details]), [context.card("card", card)])
