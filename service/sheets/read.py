"""Tells a record from a score sheet, and reads a sheet in any of its formats."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from unicodedata import normalize

import msgspec
from msgspec import Struct

from domain import strict_json
from domain.match.decide import MAX_EVENTS
from domain.strict_json import Malformed
from service.files.encodings import GUESS_NOTE, GUESSED
from service.files.text import TextFile, is_json, json_lines, open_file, read_text
from service.files.workbook import Workbook, is_workbook
from service.games.commands.creation import NewGame
from service.problems import EXPLAINED, Problem, as_problem
from service.sheets.csv_sheet import read_csv_sheet, read_table
from service.sheets.heading import Heading, over_query
from service.sheets.sheet import Report, Result, Sheet, at_row
from service.sheets.times import SheetTimes
from service.sheets.typed_moves import MoveReader

__all__ = ["Heading", "Readings", "read_sheet", "record_text"]

MAX_ROW_BYTES = 64 * 1024
_object = msgspec.json.Decoder(dict[str, Any])
_RECORDS_FIELD = re.compile(rb'"(?:hash|record)"\s*+:')


class Readings(Struct):
    """0.1.0 guessed where a sheet is now refused, and skipped labels that now count. What it stored is found by
    reading the sheet as it did."""

    game: NewGame
    now: Sheet | Problem
    as_first: Sheet | None


def record_text(data: bytes) -> str | None:
    """None if the file is no record. Its digests check its texts, so any guess at the encoding is safe."""
    if not is_workbook(data):
        for encoding in (None, GUESSED):
            with suppress(Malformed):
                text = read_text(data, encoding)
                return text if is_json(text) and _RECORDS_FIELD.search(next(json_lines(text))[1]) else None
    return None


def read_sheet(data: bytes, heading: Heading) -> Readings:
    read, as_first = None, None
    now: Sheet | Problem
    try:
        file = open_file(data, heading.encoding)
        read = _reader(file, heading)
        now = read(as_first=False)
        if isinstance(file, TextFile):
            now.report.encoding = file.encoding
            if file.encoding == GUESSED:
                now.report.notes.append(GUESS_NOTE)
    except EXPLAINED as error:
        now = as_problem(error)
    with suppress(*EXPLAINED):
        if read is None and heading.encoding is None and not is_workbook(data):
            read = _reader(open_file(data, GUESSED), heading)
        as_first = read(as_first=True) if read else None
    if isinstance(now, Sheet):
        return Readings(now.game, now, as_first)
    if as_first is None:
        raise now
    return Readings(as_first.game, now, as_first)


def _reader(file: TextFile | Workbook, heading: Heading) -> Callable[..., Sheet]:
    if isinstance(file, TextFile):
        if not file.text.strip():
            raise Malformed("unreadable_file", "The file is empty.")
        if is_json(file.text):
            return partial(_read_json_sheet, normalize("NFC", file.text), heading)
    return partial(read_csv_sheet, read_table(file, heading), heading)


def _read_json_sheet(text: str, heading: Heading, *, as_first: bool) -> Sheet:
    sheet: Sheet | None = None
    times = SheetTimes(heading.tz, heading.date_order)
    if heading.date:
        times.read_date(heading.date)
    for row, line in json_lines(text):
        with at_row(row):
            if len(line) > MAX_ROW_BYTES or (sheet is not None and len(sheet.moves) >= MAX_EVENTS):
                raise Malformed("too_many_rows", f"A sheet has at most {MAX_EVENTS} rows of 64 KiB.")
            fields = strict_json.decode(line, _object)
            if sheet is None:
                report = Report()
                sheet = Sheet(strict_json.convert(over_query(fields, heading, report), NewGame), [], None, report)
                reader = MoveReader(sheet.game, heading.numbers or ("seats" if as_first else None), times)
            elif fields.keys() == {"expect"}:
                sheet.result = row, strict_json.convert(fields["expect"], Result)
            else:
                sheet.moves.append((row, reader.body(fields)))
    assert sheet is not None
    times.finish(sheet)
    return sheet
