"""An empty sheet to start from."""

import csv
import io
from typing import Any

import msgspec

from domain.match.moves import Move, Reveal, Roll
from domain.match.rules import Rules
from projections.shipped_sets import shipped_sets


def newest_shipped_set(game: type[Rules[Any]]) -> str | None:
    """The set that the console offers first."""
    return next((f"{each.name}@{each.version}" for each in shipped_sets(game)), None)


def _moves(game: type[Rules[Any]]) -> dict[str, list[str]]:
    shapes: tuple[type[Move], ...] = (Reveal, Roll, *game.move_types)
    return {
        str(shape.__struct_config__.tag): [field.encode_name for field in msgspec.structs.fields(shape)]
        for shape in shapes
    }


def help_rows(game: type[Rules[Any]]) -> list[str]:
    moves = _moves(game)
    has_abilities = any("ability" in names for names in moves.values())
    return [
        "# One row for each move. Put a player's name under seat and under target. Begin with the deal.",
        *(["# Give an ability by its name."] if has_abilities else []),
        *(f"# type {tag}" + (f" takes {' and '.join(names)}" if names else "") for tag, names in moves.items()),
    ]


def empty_sheet(game: type[Rules[Any]]) -> bytes:
    columns = dict.fromkeys(name for names in _moves(game).values() for name in names)
    card_set, text = newest_shipped_set(game), io.StringIO()
    csv.writer(text).writerows(
        [
            ["game", game.name],
            ["players", *(f"Player {chr(ord('A') + seat)}" for seat in range(max(game.min_seats, 2)))],
            *([["card_set", card_set]] if card_set else []),
            [],
            ["seat", "type", *columns],
            *([row] for row in help_rows(game)),
        ]
    )
    return text.getvalue().encode("utf-8-sig")
