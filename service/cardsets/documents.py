"""A file in any of the formats, as plain values that nothing has checked yet."""

import json
import re
import tomllib
from collections import Counter
from itertools import accumulate
from typing import Any

import msgspec
from msgspec import Struct

from domain import strict_json
from domain.strict_json import MAX_DEPTH, Malformed
from service.cardsets.values import by_heading, quoted
from service.files.encodings import GUESS_NOTE, GUESSED
from service.files.spreadsheet import heading, read_spreadsheet
from service.files.text import open_file
from service.files.workbook import Workbook

MAX_ROWS = 2_000
HEAD_FIELDS = ("game", "name", "version", "description")

_FENCED = re.compile(r"```\w*(\n.*)```", re.DOTALL)
_FIRST_LINE = re.compile(r"^[^\S\n]*+[^#\s].*", re.MULTILINE)
_JSON_START = re.compile(r"\s*+(?:\{|/[/*]|\[\s*+(?:$|[{\]]|\[\s*+\[))")
_TOML_START = re.compile(r"""\s*+(?:\[\[|(?!"?sep=)["']?[\w.-]++["']?\s*+=)""", re.IGNORECASE)
_TOML_TEXT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_ANY_JSON = msgspec.json.Decoder()


class Document(Struct):
    head: dict[str, Any]
    cards: Any
    rows: list[int] | None = None  # in a spreadsheet, each card's row; a card is then its cells by column
    notes: list[str] = []  # what was skipped or guessed


def read_document(data: bytes, encoding: str | None = None, worksheet: str | None = None) -> Document:
    file = open_file(data, encoding)
    if isinstance(file, Workbook):
        return _spreadsheet(file, worksheet)
    document = _text_document(file.text)
    if file.encoding == GUESSED:
        document.notes.append(GUESS_NOTE)
    return document


def _text_document(text: str) -> Document:
    if fenced := _FENCED.fullmatch(text.rstrip()):  # pasted from a chat or a README
        text = fenced[1]
    first = _FIRST_LINE.search(text)
    if first is None:
        raise Malformed("unreadable_file", "The file is empty. A card set is JSON, TOML, CSV or a workbook.")
    if _JSON_START.match(first[0]):
        whole = _json(text)
    elif _TOML_START.match(first[0]):
        whole = _toml(text)
    else:
        return _spreadsheet(text)
    head = by_heading(whole, "")
    return Document(head, head.pop("cards", None))


def _json(text: str) -> Any:
    strict_json.decode(text.encode(), _ANY_JSON)
    return json.loads(text, object_pairs_hook=_without_repeats)  # msgspec would let the last of two keys win


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(twice, _)] = Counter(key for key, _ in pairs).most_common(1)
        card = f"Card {quoted(fields['id'])}: " if "id" in fields else ""
        raise Malformed("invalid_field", f"{card}{quoted(twice)} is given twice.")
    return fields


def _toml(text: str) -> Any:
    # tomllib recurses on brackets, and takes quadratic time over a key of many dots.
    bare = _TOML_TEXT.sub("", text)
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", bare))
    dots = (key.count(".") for key in re.split(r"[\n=,]", bare))
    if max(depths, default=0) > MAX_DEPTH or max(dots) > MAX_DEPTH:
        raise Malformed("too_deep", f"TOML may nest at most {MAX_DEPTH} levels deep.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Malformed("malformed_toml", f"This is not valid TOML: {ascii(str(error))[1:-1][-200:]}.") from None


def _is_header(columns: list[str]) -> bool:
    return {"id", "name"} <= set(columns) and sum(map(bool, columns)) > 2  # `name,id` is a set called id


def _spreadsheet(file: str | Workbook, worksheet: str | None = None) -> Document:
    wanted = "the columns `id`, `name` and `type`, unless the file is JSON or TOML"
    sheet = read_spreadsheet(file, _is_header, wanted, MAX_ROWS, worksheet=worksheet)
    notes = [f"Column {letter} has no heading, and was not read." for letter in sheet.unheaded]
    head: dict[str, Any] = {}
    for number, (label, *cells) in sheet.above:
        if (name := heading(label.rstrip(":"))) in HEAD_FIELDS and cells:
            if name in head:
                raise Malformed("invalid_row", f"Row {number}: the set's `{name}` is given more than once.")
            if len(cells) > 1:
                raise Malformed("invalid_row", f"Row {number}: the set's `{name}` takes one cell, not {len(cells)}.")
            head[name] = cells[0]
        elif name not in HEAD_FIELDS:
            notes.append(f"Row {number} was skipped as a title: {', '.join([label, *cells])[:60]!r}.")
    cards, rows = [], []
    for row in sheet.rows:
        cells_read = {name: cell for name, cell in row.cells.items() if not _is_notes(name)}
        if cells_read:
            cards.append(cells_read)
            rows.append(row.number)
    return Document(head, cards, rows, notes)


def _is_notes(column: str) -> bool:
    return column.startswith("#") or column in ("note", "notes", "comment", "comments", "remark", "remarks")
