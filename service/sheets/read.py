"""Tells a record from a score sheet, and reads a sheet in JSON Lines."""

import re
from typing import Any
from unicodedata import normalize

import msgspec

from domain import strict_json
from domain.match.decide import MAX_EVENTS
from domain.strict_json import Malformed
from service.files.text import is_json, json_lines
from service.games.commands.creation import NewGame
from service.sheets.csv_sheet import Heading, read_csv_sheet
from service.sheets.sheet import Result, Sheet, at_row
from service.sheets.typed_moves import MoveReader

__all__ = ["Heading", "is_record", "read_sheet"]

MAX_ROW_BYTES = 64 * 1024
_object = msgspec.json.Decoder(dict[str, Any])
_RECORDS_FIELD = re.compile(rb'"(?:hash|record)"\s*+:')


def is_record(text: str) -> bool:
    return is_json(text) and _RECORDS_FIELD.search(next(json_lines(text))[1]) is not None


def read_sheet(text: str, heading: Heading) -> Sheet:
    if not text.strip():
        raise Malformed("unreadable_file", "The file is empty.")
    text = normalize("NFC", text)  # some systems save an accent apart from its letter: it is the same player
    if not is_json(text):
        return read_csv_sheet(text, heading)
    sheet: Sheet | None = None
    for row, line in json_lines(text):
        with at_row(row):
            if len(line) > MAX_ROW_BYTES or (sheet is not None and len(sheet.moves) >= MAX_EVENTS):
                raise Malformed("too_many_rows", f"A sheet has at most {MAX_EVENTS} rows of 64 KiB.")
            fields = strict_json.decode(line, _object)
            if sheet is None:
                sheet = Sheet(strict_json.convert({"dealing": "table"} | heading.fields() | fields, NewGame), [])
                reader = MoveReader(sheet.game)
            elif fields.keys() == {"expect"}:
                sheet.result = row, strict_json.convert(fields["expect"], Result)
            else:
                sheet.moves.append((row, reader.body(fields)))
    assert sheet is not None
    return sheet
