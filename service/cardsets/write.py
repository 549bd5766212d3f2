"""A card set as a file to edit. Each format reads back to the same hash."""

import csv
import io
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import tomli_w
from msgspec import Struct

from domain.cardsets.base import CardSet
from projections.workbook import XLSX, write_workbook
from service.cardsets.documents import HEAD_FIELDS
from service.cardsets.shape import card_shape, fields_of, part_column, part_of
from service.cardsets.values import spell_effect
from service.files.spreadsheet import safe_cell

Format = Literal["json", "toml", "csv", "xlsx"]
MEDIA_TYPES = {"json": "application/json", "toml": "application/toml", "csv": "text/csv", "xlsx": XLSX}


def cards_of(card_set: CardSet) -> tuple[Any, ...]:
    cards: tuple[Any, ...] = getattr(card_set, "cards")  # noqa: B009 (each game's set declares its own)
    return cards


def write_card_set(card_set: CardSet, form: Format) -> bytes:
    if form == "json":
        return msgspec.json.encode(card_set)
    if form == "xlsx":
        rows = [list(map(_workbook_cell, row)) for row in _rows(card_set)]
        return write_workbook({"cards": rows}, header_row=len(HEAD_FIELDS) + 1)
    return (_toml(card_set) if form == "toml" else _csv(card_set)).encode()


def _toml(card_set: CardSet) -> str:
    head = msgspec.to_builtins(card_set)
    cards = head.pop("cards")
    parts = [name for name, field in fields_of(card_shape(card_set.game)).items() if part_of(field)]
    # Laid out here, since tomli-w would make a table of each long list of effects, and one line of a short card.
    lines = _toml_lines(head)
    for card in cards:
        nested = [(name, part) for name in parts for part in card.pop(name, ())]
        lines += ["", "[[cards]]", *_toml_lines(card)]
        for name, part in nested:
            lines += [f"[[cards.{name}]]", *_toml_lines(part)]
    return "\n".join([*lines, ""])


def _toml_lines(table: dict[str, Any]) -> list[str]:
    return [f"{name} = {_toml_value(value)}" for name, value in table.items()]


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_toml_lines(value)) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml_value, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def _rows(card_set: CardSet) -> list[Sequence[Any]]:
    cards = cards_of(card_set)
    columns: dict[str, list[Any]] = {}
    for name, field in fields_of(card_shape(card_set.game)).items():
        values = [getattr(card, field.name) for card in cards]
        if (part := part_of(field)) is None:
            columns[name] = [None if value == field.default else value for value in values]
            continue
        for index in range(max(1, *map(len, values))):
            for each in part.fields:
                given = [getattr(parts[index], each.name) if index < len(parts) else None for parts in values]
                columns[part_column(name, index + 1, each.encode_name)] = [
                    None if value == each.default else value for value in given
                ]
    head = [[name, getattr(card_set, name)] for name in HEAD_FIELDS]
    return [*head, [], list(columns), *zip(*columns.values(), strict=True)]


def _csv(card_set: CardSet) -> str:
    out = io.StringIO("\ufeff")  # without the mark, Excel reads UTF-8 as Windows-1252
    out.seek(1)
    csv.writer(out).writerows([map(_cell, row) for row in _rows(card_set)])
    return out.getvalue()


def _workbook_cell(value: Any) -> Any:
    if isinstance(value, str):
        return safe_cell(value) if value.startswith("'") else value  # only so that the reader leaves this one on
    return _cell(value) if isinstance(value, tuple) else value


def _cell(value: Any) -> str:
    if isinstance(value, tuple):
        effects = value and isinstance(value[0], Struct)
        return "; ".join(map(spell_effect, value)) if effects else ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else safe_cell(value) if isinstance(value, str) else str(value)
