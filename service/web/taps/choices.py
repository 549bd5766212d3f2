"""A view's legal moves, each with its words, its taps and its inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.match.moves import UNNAMED, Move, Reveal
from domain.match.rules import Rules
from domain.match.views import View
from service.web.fields import Field, fields_of
from service.web.taps import domination, immunity, immunomon, immunowars
from service.web.taps.way import Scene, Way, plain_way

_WAYS: dict[str, Callable[[Move, Scene], Way]] = {
    "immunity": immunity.way,
    "domination": domination.way,
    "immunowars": immunowars.way,
    "immunomon": immunomon.way,
}


class Choice(Struct):
    move: dict[str, Any]
    way: Way
    inputs: Sequence[Field]


def cards_of(rules: Rules[Any]) -> Mapping[str, Any]:
    return {card.id: card for card in getattr(rules.card_set, "cards", ())}


def choices(rules: Rules[Any], view: View) -> list[Choice]:
    """Moves that differ only in their inputs are one choice. Reveals have a form of their own."""
    if view.seat is None:
        return []
    scene = Scene(rules, cards_of(rules), view.table, [player.name for player in view.players], view.seat)
    found: dict[bytes, Choice] = {}
    for move in view.legal_moves:
        if isinstance(move, Reveal):
            continue
        way, given = _WAYS.get(rules.name, plain_way)(move, scene), msgspec.to_builtins(move)
        fields = fields_of(type(move))
        free = move.free_fields if way.free is None else way.free
        inputs = [replace(fields[name], value=given.get(name, fields[name].value)) for name in free]
        fixed = {name: each for name, each in given.items() if name not in free}
        found.setdefault(msgspec.json.encode(fixed), Choice(given, way, inputs))
    return list(found.values())


def revealable(rules: Rules[Any], view: View) -> dict[str, bool]:
    """Every card of the game, and whether it may be the next: any may, where the pile's contents are a secret."""
    named = {move.cards[0] for move in view.legal_moves if isinstance(move, Reveal)} - {UNNAMED}
    return {card: card in named or not named for card in rules.stock()}
