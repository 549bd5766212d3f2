"""The one reader of card sets, for every game and format."""

import re
from typing import Any

import msgspec
from msgspec import inspect

from domain.cardsets.base import CardSet
from domain.message import Message
from domain.refusal import Refusal
from service.cardsets.documents import HEAD_FIELDS, Document, read_document
from service.cardsets.shape import SET_TYPES, card_shape, fields_of, part_column, part_of, set_shape, singular
from service.cardsets.values import BadValue, one_of, quoted, read_struct, read_value
from service.problems import Problem, in_row
from service.shapes import Body

MAX_FILE_BYTES = 1024 * 1024
MAX_SET_BYTES = 256 * 1024  # as canonical JSON; so any stored set, written out in any format, can be sent again

MAX_CARDS = 500  # unless the game's type sets a bound


class Naming(Body):
    """What is given here counts instead of what the file says. `encoding` and `worksheet` say how to read it."""

    game: str | None = None
    name: str | None = None
    version: int | None = None
    encoding: str | None = None
    worksheet: str | None = None


def read_card_set(data: bytes, naming: Naming | None = None) -> CardSet:
    return read_with_notes(data, naming or Naming())[0]


def read_with_notes(data: bytes, naming: Naming, fallback: Naming | None = None) -> tuple[CardSet, list[str]]:
    """The notes say what was skipped or guessed. Raises what `service.problems.EXPLAINED` lists, and nothing else.

    `fallback` gives the game, name or version where neither `naming` nor the file does.
    """
    if len(data) > MAX_FILE_BYTES:
        raise Problem(413, "body_too_large", f"A card set's file holds at most {MAX_FILE_BYTES} bytes.")
    try:
        document = read_document(data, naming.encoding, naming.worksheet)
        for name in HEAD_FIELDS[:3]:
            if (given := getattr(naming, name)) is not None:
                document.head[name] = given
            elif fallback and document.head.get(name) in (None, ""):
                document.head[name] = getattr(fallback, name)
        head = _head(document)
    except BadValue as bad:
        where = f"Field `{bad.field}`" if bad.field else "The set"
        raise Problem(400, "invalid_field", f"{where}: {bad.cause}.") from None
    cards = [_card(document, index, card_shape(head["game"])) for index in range(len(document.cards))]
    card_set = msgspec.convert(head | {"cards": cards}, SET_TYPES[head["game"]])
    if len(card_set.canonical()) > MAX_SET_BYTES:
        raise Problem(413, "card_set_too_large", f"A card set holds at most {MAX_SET_BYTES} bytes of compact JSON.")
    try:
        card_set.check()
    except Refusal as refusal:
        # The last, since of two cards with one id it is the second that is refused.
        named = (index for index, card in enumerate(cards) if card["id"] == refusal.values.get("card"))
        raise _problem(422, refusal.code, refusal.message, document, max(named, default=None)) from None
    return card_set, document.notes


def _problem(status: int, code: str, detail: str | Message, document: Document, index: int | None) -> Problem:
    if document.rows is None or index is None:
        return Problem(status, code, detail)
    return Problem(status, code, in_row(document.rows[index], detail), row=document.rows[index])


def _head(document: Document) -> dict[str, Any]:
    head = document.head
    for name in HEAD_FIELDS[:3]:
        if head.get(name) in (None, ""):
            hint = f"; put a row `{name},…` above the header, or give it beside the file" * (document.rows is not None)
            raise BadValue(name, f"it is missing{hint}")
    game = head["game"].strip().lower() if isinstance(head["game"], str) else None
    if game not in SET_TYPES:
        raise BadValue("game", one_of(head["game"], SET_TYPES, "a game that takes a card set"))
    fields = fields_of(set_shape(game))
    cards = fields.pop("cards").type
    assert isinstance(cards, inspect.VarTupleType)
    if not isinstance(document.cards, list) or not document.cards:
        raise BadValue("cards", "a set needs a list of at least one card")
    if len(document.cards) > (most := cards.max_length or MAX_CARDS):
        raise BadValue("cards", f"there are {len(document.cards)}, and a set may have {most}")
    for unknown in (name for name in head if name not in fields):
        raise BadValue("", one_of(unknown, [*fields, "cards"], "a field"))
    read = {name: read_value(value, fields[name].type, name) for name, value in head.items() if value is not None}
    return read | {"game": game}


def _card(document: Document, index: int, shape: inspect.StructType) -> dict[str, Any]:
    given, columns = document.cards[index], dict[str, str]()
    try:
        return read_struct(given if document.rows is None else _with_parts(given, shape, columns), shape)
    except BadValue as bad:
        card_id = given.get("id") if isinstance(given, dict) else None
        card = f"Card {quoted(card_id)}" if isinstance(card_id, str) and card_id else f"Card number {index + 1}"
        part, dot, rest = bad.field.partition(".")
        field = columns[part] + rest if dot and part in columns else bad.field
        detail = f"{card}, field `{field}`: {bad.cause}." if field else f"{card}: {bad.cause}."
        raise _problem(400, "invalid_field", detail, document, index) from None


def _with_parts(cells: dict[str, str], shape: inspect.StructType, columns: dict[str, str]) -> dict[str, Any]:
    """Gather columns such as `ability_2_name` into a list. `columns` learns where each entry came from."""
    card: dict[str, Any] = dict(cells)
    for name, field in fields_of(shape).items():
        if part_of(field) is None:
            continue
        if name in cells:
            raise BadValue(name, f"give each in columns of its own, such as `{part_column(name, 1, 'name')}`")
        parts: dict[int, dict[str, str]] = {}
        for column in cells:
            if found := re.fullmatch(rf"(?:{name}|{singular(name)})_?([0-9]{{1,2}})_(.+)", column):
                part = parts.setdefault(int(found[1]), {})
                if found[2] in part:
                    raise BadValue(name, f"{quoted(column)} is given twice")
                part[found[2]] = card.pop(column)
        card[name] = [parts[number] for number in sorted(parts)] or None
        columns |= {f"{name}[{index}]": part_column(name, number, "") for index, number in enumerate(sorted(parts))}
    return card
