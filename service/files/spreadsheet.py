"""A table in CSV or a workbook, with any usual delimiter, title rows, blank rows, and headings typed freely."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import islice
from unicodedata import normalize

from msgspec import Struct
from xlsxwriter.utility import xl_col_to_name

from domain.names import plain_name
from domain.strict_json import Malformed, invalid_field
from service.files.text import TextFile, lines, open_file
from service.files.workbook import Workbook
from service.problems import ignoring

MAX_ROWS_ABOVE_HEADER = 50
MAX_COLUMNS = 200
MAX_FILLED_CELLS = 2_000_000
MAX_ROW_CHARACTERS = 1024 * 1024
_DELIMITERS = ",;\t|"
_FENCE = re.compile(r"```\w*\s*")  # around a table that was pasted from a chat
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-]?(\d{1,12}([.,]0{1,2})?|\d([.,]\d{1,20})?[eE]\+?0?\d)", re.ASCII)
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "x", "wahr", "vrai", "verdadero"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "falsch", "faux", "falso"), False
)


class Row(Struct):
    number: int  # as the spreadsheet shows it
    cells: dict[str, str]  # by heading; empty cells are left out


class Spreadsheet(Struct):
    above: list[tuple[int, list[str]]]  # the filled cells of each row above the header
    columns: list[str]
    rows: list[Row]
    unheaded: list[str] = []  # the letters of columns that hold something but have no heading, and so are not read
    encoding: str | None = None  # of a CSV file
    worksheet: str | None = None  # of a workbook
    headings: dict[str, str] = {}  # each column's, as it is written


_Rows = Iterator[tuple[int, list[str]]]
_IsHeader = Callable[[list[str]], bool]


def heading(text: str) -> str:
    """` Played At ` and `played-at` are both `played_at`."""
    return re.sub(r"[\s_-]+", "_", plain_name(text))


def read_spreadsheet(
    file: bytes | str | TextFile | Workbook,
    is_header: _IsHeader,
    wanted: str,
    max_rows: int,
    *,
    encoding: str | None = None,
    worksheet: str | None = None,
) -> Spreadsheet:
    """The header is the first row whose headings satisfy `is_header`; `wanted` describes it for the error."""
    if isinstance(file, bytes):
        file = open_file(file, encoding)
    elif isinstance(file, str):
        file = TextFile(file, "utf-8")
    if isinstance(file, Workbook):
        if name := _worksheet_with_header(file, worksheet, is_header):
            sheet = _read(_filled(file.rows(name)), is_header, max_rows)
            sheet.worksheet = name
            return sheet
    else:
        text, delimiters = file.text, _DELIMITERS
        if hint := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
            delimiters, text = hint[1], text[hint.end() :]
        for delimiter in delimiters:
            if _has_header(_csv_rows(text, delimiter), is_header):
                sheet = _read(_csv_rows(text, delimiter), is_header, max_rows)
                sheet.encoding = file.encoding
                return sheet
    raise Malformed("no_header", f"No header row was found. It must have {wanted}.")


def _worksheet_with_header(book: Workbook, chosen: str | None, is_header: _IsHeader) -> str | None:
    names = [name for name in book.names if plain_name(name) == plain_name(chosen)] if chosen else book.visible
    if chosen and not names:
        raise invalid_field("worksheet", f"{chosen[:40]!r} is not one of {_listed(book.names)}")
    found = [name for name in names if _has_header(_filled(book.rows(name)), is_header)]
    if len(found) > 1:
        raise invalid_field("worksheet", f"{_listed(found)} could each be meant. Choose one with `?worksheet=`")
    return found[0] if found else None


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20])


def _has_header(rows: _Rows, is_header: _IsHeader) -> bool:
    with ignoring(Malformed, "invalid_row"):
        return any(is_header([heading(cell) for cell in cells]) for _, cells in islice(rows, MAX_ROWS_ABOVE_HEADER))
    return False


def _csv_rows(text: str, delimiter: str) -> _Rows:
    return _filled(_csv_cells(text, delimiter))


def _csv_cells(text: str, delimiter: str) -> Iterator[list[str]]:
    ran_out, number, row_length = False, 0, 0

    def bounded_lines() -> Iterator[str]:
        nonlocal ran_out, row_length
        for line in lines(text):
            if (row_length := row_length + len(line)) > MAX_ROW_CHARACTERS:
                raise Malformed("too_many_rows", f"Row {number + 1} is longer than {MAX_ROW_CHARACTERS:,} characters.")
            yield line
        ran_out = True

    try:
        for cells in csv.reader(bounded_lines(), delimiter=delimiter, skipinitialspace=True):
            if ran_out and "\n" in cells[-1].strip():  # the rows after it would vanish into this cell
                raise csv.Error("a quotation mark is never closed")
            number, row_length = number + 1, 0
            yield [] if len(cells) == 1 and _FENCE.fullmatch(cells[0]) else cells
    except (csv.Error, ValueError) as error:
        raise Malformed("invalid_row", f"Row {number + 1} is not valid CSV: {error}.") from None


def _filled(rows: Iterable[list[str]]) -> _Rows:
    filled = 0
    for number, cells in enumerate(rows, 1):
        if any(cells):
            if (filled := filled + len(cells) - cells.count("")) > MAX_FILLED_CELLS:
                raise Malformed("too_many_rows", f"A file may have at most {MAX_FILLED_CELLS:,} filled cells.")
            if any(cells[MAX_COLUMNS:]):
                raise Malformed("invalid_row", f"Row {number} has more than {MAX_COLUMNS} columns.")
            cells = [cell and _plain(cell) for cell in cells[:MAX_COLUMNS]]
            if any(cells):
                yield number, cells


def _read(rows: _Rows, is_header: _IsHeader, max_rows: int) -> Spreadsheet:
    sheet = Spreadsheet([], [], [])
    for number, cells in rows:
        if is_header(columns := [heading(cell) for cell in cells]):
            if twice := next((name for name in columns if name and columns.count(name) > 1), None):
                raise Malformed("invalid_row", f"Row {number}: the column `{twice[:40]}` appears twice.")
            sheet.columns = columns
            sheet.headings = {name: cell for name, cell in zip(columns, cells, strict=True) if name}
            break
        sheet.above.append((number, [cell for cell in cells if cell]))
    blank = [index for index, name in enumerate(sheet.columns) if not name]
    unheaded: set[int] = set()
    for number, cells in rows:
        if len(sheet.rows) >= max_rows:
            raise Malformed("too_many_rows", f"A file may have at most {max_rows} rows.")
        if any(cells[len(sheet.columns) :]):
            raise Malformed("invalid_row", f"Row {number} has more cells than the header has columns.")
        if heading(cells[0]) == sheet.columns[0] and [heading(cell) for cell in cells] == sheet.columns:
            continue  # the header again, where two files were joined
        if filled := {name: cell for name, cell in zip(sheet.columns, cells, strict=False) if name and cell}:
            sheet.rows.append(Row(number, filled))
        unheaded.update(index for index in blank if index < len(cells) and cells[index])
    sheet.unheaded = [xl_col_to_name(index) for index in sorted(unheaded)]
    return sheet


def _plain(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell.lstrip("' ").startswith(_FORMULA_STARTS) else cell


def safe_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `read_spreadsheet` takes the apostrophe off again."""
    return "'" + text if text.lstrip("' ").startswith(_FORMULA_STARTS) else text


def read_truth(cell: str) -> bool | None:
    return _TRUTH.get(cell.casefold())


def read_whole_number(cell: str) -> int | None:
    """Also `3.0`, `3,00` and `3.00E+00`, as formatted columns save it. `3.000` could be 3000, so it is not."""
    cell = normalize("NFKC", cell).replace("−", "-")
    if not _NUMBER.fullmatch(cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == int(number) else None
