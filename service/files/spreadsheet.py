"""CSV as spreadsheets save it: any usual delimiter, title rows, blank rows, and headings typed freely."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from unicodedata import normalize

from msgspec import Struct

from domain.strict_json import Malformed

MAX_ROWS_ABOVE_HEADER = 50
MAX_COLUMNS = 200
_DELIMITERS = ",;\t|"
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


def folded(text: str) -> str:
    """For comparing texts whatever their case, width or way of storing accents."""
    return normalize("NFKC", text).casefold()


def heading(text: str) -> str:
    """` Played At ` and `played-at` are both `played_at`."""
    return re.sub(r"[\s_-]+", "_", folded(text).strip())


def read_spreadsheet(text: str, is_header: Callable[[list[str]], bool], wanted: str, max_rows: int) -> Spreadsheet:
    """The header is the first row whose headings satisfy `is_header`; `wanted` describes it for the error."""
    delimiters = _DELIMITERS
    if hint := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        delimiters, text = hint[1], text[hint.end() :]
    for delimiter in delimiters:
        if _has_header(text, delimiter, is_header):
            return _read(_rows(text, delimiter), is_header, max_rows)
    raise Malformed("no_header", f"No header row was found. It must have {wanted}.")


def _has_header(text: str, delimiter: str, is_header: Callable[[list[str]], bool]) -> bool:
    try:
        top = islice(_rows(text, delimiter), MAX_ROWS_ABOVE_HEADER)
        return any(is_header([heading(cell) for cell in cells]) for _, cells in top)
    except Malformed:
        return False


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1):
            if any(cells):
                if any(cells[MAX_COLUMNS:]):
                    raise Malformed("invalid_row", f"Row {number} has more than {MAX_COLUMNS} columns.")
                cells = [_plain(cell) for cell in cells[:MAX_COLUMNS]]
                if any(cells):
                    yield number, cells
    except (csv.Error, ValueError) as error:
        raise Malformed("invalid_row", f"Row {number + 1} is not valid CSV: {error}.") from None


def _read(rows: Iterator[tuple[int, list[str]]], is_header: Callable[[list[str]], bool], max_rows: int) -> Spreadsheet:
    sheet = Spreadsheet([], [], [])
    for number, cells in rows:
        if is_header(columns := [heading(cell) for cell in cells]):
            if twice := next((name for name in columns if name and columns.count(name) > 1), None):
                raise Malformed("invalid_row", f"Row {number}: the column `{twice[:40]}` appears twice.")
            sheet.columns = columns
            break
        sheet.above.append((number, [cell for cell in cells if cell]))
    for number, cells in rows:
        if len(sheet.rows) >= max_rows:
            raise Malformed("too_many_rows", f"A file may have at most {max_rows} rows.")
        if any(cells[len(sheet.columns) :]):
            raise Malformed("invalid_row", f"Row {number} has more cells than the header has columns.")
        if heading(cells[0]) == sheet.columns[0] and [heading(cell) for cell in cells] == sheet.columns:
            continue  # the header again, where two files were joined
        if filled := {name: cell for name, cell in zip(sheet.columns, cells, strict=False) if name and cell}:
            sheet.rows.append(Row(number, filled))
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
