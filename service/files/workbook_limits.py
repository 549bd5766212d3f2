"""Measures a workbook before calamine opens it.

A few hundred bytes can describe billions of cells: one far corner, a repeated row, or a long text that many cells
share. calamine would allocate them all, and a failed allocation ends the process.
"""

import io
import re
import zipfile
from xml.parsers import expat

from domain.strict_json import Malformed

MAX_UNPACKED_BYTES = 32 * 1024 * 1024
MAX_CELLS = 1_000_000  # from A1 to the last filled row and column, over all worksheets
MAX_PARTS = 1_000
MAX_WORKSHEETS = 100
_REFERENCE = re.compile(r"([A-Za-z]{1,3})([0-9]{1,7})")
# calamine reads a formula's error as an empty cell. As text it is `#N/A`, as in CSV, and cannot pass unseen.
# Each pattern starts at a `<`, which XML escapes in text, so it matches only inside a cell's tag.
_ERRORS_AS_TEXT = (
    (re.compile(rb"""(<(?:\w+:)?c(?=\s)[^<>]*?\st=)["']e["']"""), rb'\1"str"'),
    (re.compile(rb'(<table:table-cell[^<>]*?) office:string-value="" calcext:value-type="error"'), rb"\1"),
)


def checked_copy(data: bytes) -> bytes:
    """The workbook's XML in a new zip file, so that calamine can find nothing in it that was not measured."""
    copy, size = io.BytesIO(), _Size()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        parts = {part.filename: part for part in packed.infolist()}
        wanted = [part for name, part in parts.items() if name.lower().endswith((".xml", ".rels", "mimetype"))]
        if len(parts) > MAX_PARTS or sum(part.file_size for part in wanted) > MAX_UNPACKED_BYTES:
            raise _too_large(f"{MAX_UNPACKED_BYTES >> 20} MiB in {MAX_PARTS:,} parts when it is unpacked")
        for part in wanted:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("zipfile unpacks other methods without a bound")
            with packed.open(part) as file:
                content = file.read(part.file_size)
            if part.filename == "mimetype":
                content = content[:100]
            elif content:
                size.add(content)
            for error, text in _ERRORS_AS_TEXT:
                content = error.sub(text, content)
            unpacked.writestr(part.filename, content)
    size.check_text()
    size.check_formulas()
    return copy.getvalue()


def _too_large(limit: str) -> Malformed:
    return Malformed(
        "workbook_too_large", f"A workbook may hold at most {limit}. Copy the table to a new one, or save it as CSV."
    )


def _not_calculated(row: int) -> Malformed:
    return Malformed(
        "unreadable_file",
        f"Row {row} holds a formula that was never calculated. Open the workbook, recalculate it and save it again.",
    )


class _Size:
    """Follows the elements of both formats: `row` and `c` in .xlsx, `table-row` and `table-cell` in .ods."""

    def __init__(self) -> None:
        self._worksheets = self._earlier_cells = self._height = self._width = 0
        self._row = self._column = self._rows_repeated = self._columns_repeated = 0
        self._characters = self._cell_characters = 0
        self._shared_lengths: list[int] = []
        self._shared_uses: list[int] = []
        self._cell: dict[str, str] = {}
        self._value: str | None = None  # while inside a `v`
        self._has_value = self._has_formula = False
        self._never_calculated = False  # XlsxWriter, and so polars, asks for a calculation and saves 0 until then
        self._zero_formula_row: int | None = None

    def add(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._text, self._entity
        parser.Parse(xml, True)
        self._next_worksheet()

    def check_text(self) -> None:
        lengths = self._shared_lengths
        shared = sum(lengths[index] for index in self._shared_uses if 0 <= index < len(lengths))
        if self._characters + shared > MAX_UNPACKED_BYTES:
            raise _too_large(f"{MAX_UNPACKED_BYTES >> 20} MiB of text")

    def check_formulas(self) -> None:
        if self._never_calculated and self._zero_formula_row is not None:
            raise _not_calculated(self._zero_formula_row)

    def _entity(self, *_: object) -> None:
        raise ValueError("no spreadsheet declares entities")

    def _next_worksheet(self) -> None:
        self._earlier_cells += self._height * self._width
        self._height = self._width = self._row = self._column = self._rows_repeated = 0

    def _start(self, name: str, given: dict[str, str]) -> None:
        match name.rpartition(":")[2]:
            case "c":
                self._cell, self._has_value, self._has_formula = given, False, False
                self._column += 1
                if "r" in given:
                    self._row, self._column = _position(given["r"])
            case "v" | "is":
                self._value = ""
                self._fill(self._row, self._column)
            case "f":
                self._has_formula = True
                self._fill(self._row, self._column)
            case "row":
                self._row, self._column = _count(given.get("r", self._row + 1)), 0
            case "si":
                self._cell_characters = 0
            case "calcPr":
                self._never_calculated = given.get("fullCalcOnLoad") in ("1", "true") or given.get("calcOnSave") == "0"
            case "table-row":
                self._rows_repeated = _count(given.get("table:number-rows-repeated", 1))
                self._row, self._column = self._row + self._rows_repeated, 0
            case "table-cell" | "covered-table-cell":
                self._columns_repeated = _count(given.get("table:number-columns-repeated", 1))
                self._column += self._columns_repeated
                self._cell_characters = sum(map(len, given.values()))
                if any(key.startswith("office:") or key == "table:formula" for key in given):
                    self._fill(self._row, self._column)
                    self._has_value = True
                else:
                    self._has_value = False
            case "s" if "text:c" in given:  # a run of spaces
                self._cell_characters += _count(given["text:c"])
                self._characters += _count(given["text:c"])
            case "sst" if _count(given.get("uniqueCount", 0)) > MAX_CELLS:
                raise _too_large(f"{MAX_CELLS:,} cells")
            case "sheet" | "table":
                self._worksheets += name in ("table:table", "sheet") or name.endswith(":sheet")
                if self._worksheets > MAX_WORKSHEETS:
                    raise _too_large(f"{MAX_WORKSHEETS} worksheets")
                if name == "table:table":
                    self._next_worksheet()

    def _text(self, text: str) -> None:
        self._cell_characters += len(text)
        if self._value is not None:
            self._value += text[:20]

    def _end(self, name: str) -> None:
        match name.rpartition(":")[2]:
            case "v" | "is":
                self._has_value = bool(self._value) or self._cell.get("t") == "str"
                if self._value and self._cell.get("t") == "s":
                    self._shared_uses.append(int(self._value))
                elif self._has_formula and self._value == "0" and self._zero_formula_row is None:
                    self._zero_formula_row = self._row
                self._value = None
            case "c" if self._has_formula and not self._has_value:
                raise _not_calculated(self._row)
            case "si":
                self._shared_lengths.append(self._cell_characters)
            case "table-cell" | "covered-table-cell" if self._has_value:
                self._characters += self._cell_characters * self._rows_repeated * self._columns_repeated

    def _fill(self, row: int, column: int) -> None:
        if row > self._height or column > self._width:
            self._height, self._width = max(self._height, row), max(self._width, column, 1)
            if self._earlier_cells + self._height * self._width > MAX_CELLS:
                raise _too_large(f"{MAX_CELLS:,} cells, counted from A1 to the last filled row and column")


def _count(value: str | int) -> int:
    if (count := int(value)) < 0:
        raise ValueError("a negative count")
    return count


def _position(reference: str) -> tuple[int, int]:
    found = _REFERENCE.fullmatch(reference)
    if found is None:
        raise ValueError("not a cell's reference")
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(found[2]), column
