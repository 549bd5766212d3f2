"""What a view waits for, and its legal moves, each with its words, its taps and its inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.extras.taps import Prompt, TableContext, TapSequence, default_prompt, default_sequence
from domain.match.moves import Move, Reveal
from domain.match.rules import Rules
from domain.match.views import View
from domain.registry import GAMES
from projections.packages import game_module
from service.web.fields import Field, fields_of

TapsOfMove = Callable[[Move, TableContext], TapSequence]


class Choice(Struct):
    move: dict[str, Any]
    sequence: TapSequence
    inputs: Sequence[Field]

    @property
    def made_by_last_tap(self) -> bool:
        at_once = self.sequence.at_once
        if self.inputs or self.sequence.warning:
            return False
        return len(self.sequence.taps) > 1 if at_once is None else at_once


class ShortcutButton(Struct):
    label: str
    choices: list[Choice]  # made in order, while they are legal


def _taps_of(game: str) -> TapsOfMove:
    return getattr(game_module(GAMES[game], "taps"), "tap_sequence", default_sequence)


def cards_of(rules: Rules[Any]) -> Mapping[str, Any]:
    return {card.id: card for card in getattr(rules.card_set, "cards", ())}


def _context(rules: Rules[Any], view: View, seat: int, is_own_seat: bool) -> TableContext:
    return TableContext(rules, cards_of(rules), view.table, [player.name for player in view.players], seat, is_own_seat)


def prompt(rules: Rules[Any], view: View) -> Prompt:
    """For the view's own seat if that is awaited, and else for the first that is."""
    if not view.to_act:
        return Prompt()
    seat = view.seat if view.seat is not None and view.seat in view.to_act else view.to_act[0]
    of_game: Callable[[View, TableContext], Prompt]
    of_game = getattr(game_module(GAMES[rules.name], "taps"), "prompt", default_prompt)
    return of_game(view, _context(rules, view, seat, is_own_seat=False))


def shortcuts(offered: Sequence[Choice]) -> dict[str, list[ShortcutButton]]:
    """By row. A move with a warning or an input has none."""
    rows: dict[str, dict[str | int, ShortcutButton]] = {}
    for number, choice in enumerate(offered):
        if (shortcut := choice.sequence.shortcut) and not (choice.inputs or choice.sequence.warning):
            row = rows.setdefault(shortcut.row, {})
            row.setdefault(shortcut.group or number, ShortcutButton(shortcut.label, [])).choices.append(choice)
    return {title: list(row.values()) for title, row in rows.items()}


def choices(rules: Rules[Any], view: View, *, is_own_seat: bool = False) -> list[Choice]:
    """Moves that differ only in their inputs are one choice. Reveals have a form of their own."""
    if view.seat is None:
        return []
    context = _context(rules, view, view.seat, is_own_seat)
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
