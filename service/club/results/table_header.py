"""Finding the header of a table of results, and describing its columns to whoever has to say what they hold."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec import Struct

from domain.message import message
from domain.strict_json import Malformed
from service.club.results.columns import Chosen, find_columns, key_of, read_chosen
from service.club.results.remarks import some_of
from service.club.results.shapes import MAX_SEATS, ResultsQuery
from service.files.spreadsheet import Spreadsheet, read_spreadsheet
from service.files.text import TextFile
from service.files.workbook import Workbook
from service.problems import Problem, bad_field, ignoring

_WANTED = (
    "the columns Player and Score, or Player 1, Score 1, Player 2 and so on, or names under 1st, 2nd and so on. "
    "Place or Winner can stand for Score"
)
_SAMPLES = 3


class ColumnOutline(Struct):
    heading: str  # as it is written
    key: str  # as `columns` and `ignore` can name it
    samples: list[str]
    meaning: str | None
    is_chosen: bool  # whether the sender has said what it holds, or to ignore it


def read_table(file: TextFile | Workbook, query: ResultsQuery, chosen: Chosen) -> Spreadsheet:
    wanted = {key_of(heading) for heading in chosen.headings}

    def is_header(headings: list[str]) -> bool:
        return wanted <= set(map(key_of, headings)) and find_columns(headings, chosen).hold_results

    if sheet := _with_header(file, query, is_header):
        return sheet
    if (sheet := _with_any_header(file, query)) is None:
        raise Malformed("no_header", f"No header row was found. It must have {_WANTED}.")
    headings, keys = some_of([text[:40] for text in sheet.headings.values()]), set(map(key_of, sheet.columns))
    if missing := [heading for heading in chosen.headings if key_of(heading) not in keys]:
        field = "ignore" if missing[0] in chosen.ignored else "columns"
        raise bad_field(field, f"there is no column {missing[0][:40]!r}. The file has {headings}")
    has_players = "player" in find_columns(sheet.columns, chosen).meanings.values()
    lacks = "the score, the place or the winner" if has_players else "the player"
    hint = f" Say which is which, as in `?columns=player:Racer,place:Finish,table:Circuit`, or use {_WANTED}."
    said = "The file has the columns {headings}, and none is known to hold {lacks}.{hint}"
    raise Malformed("no_header", message(said, headings=headings, lacks=lacks, hint=hint))


def outline_columns(file: TextFile | Workbook, query: ResultsQuery) -> list[ColumnOutline]:
    """Empty if the file has no row that could be a header."""
    chosen = read_chosen(query.columns, query.ignore)
    wanted, unchosen = {key_of(heading) for heading in chosen.headings}, Chosen([], [])

    def is_header(headings: list[str]) -> bool:
        return wanted <= set(map(key_of, headings)) if wanted else find_columns(headings, unchosen).hold_results

    if (sheet := _with_header(file, query, is_header) or _with_any_header(file, query)) is None:
        return []
    meanings: dict[str, str] = {}
    with suppress(Problem):  # choices that do not fit together yet
        meanings = find_columns(sheet.columns, chosen).meanings
    said = {key_of(heading): what for what, heading in chosen.columns}
    outline = []
    for name, heading in sheet.headings.items():
        samples = dict.fromkeys(row.cells[name][:20] for row in sheet.rows[:50] if name in row.cells)
        key = key_of(name)
        meaning = said.get(key) or meanings.get(name)
        outline.append(ColumnOutline(heading[:60], key, [*samples][:_SAMPLES], meaning, key in wanted))
    return outline


def _with_header(
    file: TextFile | Workbook, query: ResultsQuery, is_header: Callable[[list[str]], bool]
) -> Spreadsheet | None:
    with ignoring(Malformed, "no_header"):
        return read_spreadsheet(file, is_header, _WANTED, MAX_SEATS, worksheet=query.worksheet)
    return None


def _with_any_header(file: TextFile | Workbook, query: ResultsQuery) -> Spreadsheet | None:
    """The first row of several words. A wider one is tried first, as a title may have a comma in it."""
    for width in (3, 2):
        with ignoring(Malformed, "invalid_row"):
            if sheet := _with_header(file, query, partial(_is_words, width)):
                return sheet
    return None


def _is_words(width: int, headings: list[str]) -> bool:
    filled = [heading for heading in headings if heading]
    return len(filled) >= width and all(any(map(str.isalpha, heading)) for heading in filled)
