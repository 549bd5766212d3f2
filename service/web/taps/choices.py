"""A view's legal moves, each with its words, its taps and its inputs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.match.moves import Move, Reveal
from domain.match.rules import Rules
from domain.match.views import View
from service.web.fields import Field, fields_of
from service.web.taps.sequence import TableContext, TapSequence, default_sequence

TapsOfMove = Callable[[Move, TableContext], TapSequence]


class Choice(Struct):
    move: dict[str, Any]
    sequence: TapSequence
    inputs: Sequence[Field]

    @property
    def made_by_last_tap(self) -> bool:
        at_once = self.sequence.at_once
        return not self.inputs and (len(self.sequence.taps) > 1 if at_once is None else at_once)


@cache
def _taps_of(game: str) -> TapsOfMove:
    module = f"{__package__}.{game.replace('-', '_')}"
    found: TapsOfMove = import_module(module).tap_sequence if find_spec(module) else default_sequence
    return found


def cards_of(rules: Rules[Any]) -> Mapping[str, Any]:
    return {card.id: card for card in getattr(rules.card_set, "cards", ())}


def choices(rules: Rules[Any], view: View, *, is_own_seat: bool = False) -> list[Choice]:
    """Moves that differ only in their inputs are one choice. Reveals have a form of their own."""
    if view.seat is None:
        return []
    context = TableContext(
        rules, cards_of(rules), view.table, [player.name for player in view.players], view.seat, is_own_seat
    )
    found: dict[bytes, Choice] = {}
    for move in view.legal_moves:
        if isinstance(move, Reveal):
            continue
        sequence, given = _taps_of(rules.name)(move, context), msgspec.to_builtins(move)
        fields = fields_of(type(move))
        free = move.free_fields if sequence.free is None else sequence.free
        inputs = [replace(fields[name], value=given.get(name, fields[name].value)) for name in free]
        fixed = {name: each for name, each in given.items() if name not in free}
        found.setdefault(msgspec.json.encode(fixed), Choice(given, sequence, inputs))
    return list(found.values())
