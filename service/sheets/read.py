"""Tells a record from a score sheet, and reads a sheet in any of its formats."""

import re
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import msgspec

from domain import strict_json
from domain.match.decide import MAX_EVENTS
from domain.strict_json import Malformed
from service.files.encodings import GUESS_NOTE, GUESSED
from service.files.text import TextFile, is_json, json_lines, open_file, read_text
from service.files.workbook import is_workbook
from service.games.commands.creation import NewGame
from service.sheets.csv_sheet import read_csv_sheet, read_table
from service.sheets.heading import Heading, over_query
from service.sheets.sheet import Report, Result, Sheet, at_row
from service.sheets.times import SheetTimes
from service.sheets.typed_moves import MoveReader

MAX_ROW_BYTES = 64 * 1024
_object = msgspec.json.Decoder(dict[str, Any])
_RECORDS_FIELD = re.compile(rb'"(?:hash|record)"\s*+:')


def record_text(data: bytes) -> str | None:
    """None if the file is no record. Its digests check its texts, so any guess at the encoding is safe."""
    if not is_workbook(data):
        for encoding in (None, GUESSED):
            with suppress(Malformed):
                text = read_text(data, encoding)
                return text if is_json(text) and _RECORDS_FIELD.search(next(json_lines(text))[1]) else None
    return None


def read_sheet(data: bytes, heading: Heading) -> Sheet:
    file = open_file(data, heading.encoding)
    if not isinstance(file, TextFile):
        return read_csv_sheet(read_table(file, heading), heading)
    if not file.text.strip():
        raise Malformed("unreadable_file", "The file is empty.")
    if is_json(file.text):
        sheet = read_json_sheet(file.text, heading)
    else:
        sheet = read_csv_sheet(read_table(file, heading), heading)
    sheet.report.encoding = file.encoding
    if file.encoding == GUESSED:
        sheet.report.notes.append(GUESS_NOTE)
    return sheet


def read_json_sheet(text: str, heading: Heading) -> Sheet:
    sheet: Sheet | None = None
    times = SheetTimes(heading.tz, heading.date_order)
    if heading.date:
        times.read_date(heading.date)
    for row, line in json_lines(normalize("NFC", text)):
        with at_row(row):
            if len(line) > MAX_ROW_BYTES or (sheet is not None and len(sheet.moves) >= MAX_EVENTS):
                raise Malformed("too_many_rows", f"A sheet has at most {MAX_EVENTS} rows of 64 KiB.")
            fields = strict_json.decode(line, _object)
            if sheet is None:
                report = Report()
                sheet = Sheet(strict_json.convert(over_query(fields, heading, report), NewGame), [], None, report)
                reader = MoveReader(sheet.game, heading.numbers, times)
            elif fields.keys() == {"expect"}:
                sheet.result = row, strict_json.convert(fields["expect"], Result)
            else:
                sheet.moves.append((row, reader.body(fields)))
    assert sheet is not None
    times.finish(sheet)
    return sheet
