"""An .xlsx or .ods file as rows of text, so that it reads like the CSV that it could have been saved as."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from domain.strict_json import Malformed
from projections.workbook import XLSX
from service.files.workbook_limits import checked_copy

__all__ = ["ODS", "XLSX", "Workbook", "is_workbook", "open_workbook"]

ODS = "application/vnd.oasis.opendocument.spreadsheet"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Workbook:
    def __init__(self, book: CalamineWorkbook) -> None:
        self._book = book
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def rows(self, name: str) -> Iterator[list[str]]:
        """From row 1 and column A. A formula gives the value that was saved with it."""
        with _explained():
            rows = self._book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        for number, row in enumerate(rows, 1):
            cells = [_text(value) for value in row]
            if any("\0" in cell for cell in cells):
                raise Malformed("invalid_text", f"Row {number} holds a NUL character.")
            yield cells


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def open_workbook(data: bytes) -> Workbook:
    if data.startswith(_OLD_OFFICE):
        raise Malformed(
            "unreadable_file",
            "This is an old .xls workbook, or one with a password. Save it as .xlsx, .ods or CSV, with no password.",
        )
    with _explained():
        return Workbook(CalamineWorkbook.from_filelike(io.BytesIO(checked_copy(data))))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (Malformed, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # zipfile, zlib and expat each have their own, and a panic in calamine is no Exception
        raise Malformed(
            "unreadable_file",
            "This zip file is not a workbook that can be read: it is damaged, has a password, or is of another kind. "
            "Save it as .xlsx, .ods or CSV.",
        ) from None


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that a spreadsheet shows
    if isinstance(value, datetime | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(timedelta(seconds=round(value.total_seconds())))
    return str(value)
