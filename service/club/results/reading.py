"""Reading a file of results, whatever its kind. Its content tells the kind."""

import re

from domain.strict_json import Malformed
from service.club.results.bg_stats import bg_stats_plays
from service.club.results.bgg import bgg_plays
from service.club.results.games_named import GamesNamed
from service.club.results.plays import read_plays
from service.club.results.remarks import Remarks
from service.club.results.shapes import Reading, ResultsQuery
from service.club.results.table import Table
from service.club.results.table_header import ColumnOutline, outline_columns
from service.files.encodings import GUESS_NOTE, GUESSED
from service.files.text import TextFile, open_file
from service.files.workbook import Workbook

_JSON, _XML = re.compile(r"\s*+\{\s*+\""), re.compile(r"\s*+<(?:[?!]|plays\b)")
_PLAYS = re.compile(r'"plays"\s*:')


def read_results(data: bytes, query: ResultsQuery, games: GamesNamed, remarks: Remarks) -> Reading:
    file = open_file(data, query.encoding)
    if isinstance(file, Workbook) or not _is_export(file):
        reading = Table(file, query, games, remarks).read()
    else:
        is_json = _JSON.match(file.text) is not None
        if is_json and not _PLAYS.search(file.text):
            raise Malformed("unreadable_file", "This JSON has no `plays`, so it is not an export of BG Stats.")
        plays = (bg_stats_plays if is_json else bgg_plays)(file.text, remarks)
        if not plays:
            raise Malformed("unreadable_file", "The export has no plays.")
        reading = read_plays(plays, query, games, remarks, from_calculator=is_json)
        reading.encoding = file.encoding
    if reading.encoding == GUESSED:
        remarks.note(GUESS_NOTE)
    return reading


def columns_of(data: bytes, query: ResultsQuery) -> list[ColumnOutline]:
    """Empty unless the file is a table."""
    file = open_file(data, query.encoding)
    return [] if isinstance(file, TextFile) and _is_export(file) else outline_columns(file, query)


def _is_export(file: TextFile) -> bool:
    return bool(_JSON.match(file.text) or _XML.match(file.text))
