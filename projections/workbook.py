"""Rows as an .xlsx workbook. Text stays text: it never becomes a formula, a number, a date or a link."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from io import BytesIO
from typing import Any

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_MAX_CELL_LENGTH = 32_767  # Excel's
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits, so a longer whole number is written as text
_ROWS_THAT_SET_WIDTHS = 500


def write_workbook(worksheets: Mapping[str, Iterable[Sequence[object]]], header_row: int = 0) -> bytes:
    """`header_row`, from 0, is the first worksheet's. Times are written in UTC, as a workbook has no zones."""
    import xlsxwriter  # here, since every worker process imports this module for `XLSX`

    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        formats = {
            "text": book.add_format({"num_format": "@"}),  # so that it stays text when it is edited
            "heading": book.add_format({"num_format": "@", "bold": True}),
            "date": book.add_format({"num_format": "yyyy-mm-dd"}),
            "time": book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for index, (name, rows) in enumerate(worksheets.items()):
            sheet, widths = book.add_worksheet(name), dict[int, int]()
            for number, row in enumerate(rows):
                text = formats["heading" if (index, number) == (0, header_row) else "text"]
                for column, value in enumerate(row):
                    _write(sheet, number, column, value, text, formats)
                    if number < _ROWS_THAT_SET_WIDTHS:
                        widths[column] = max(widths.get(column, 8), min(len(str(value)), 40))
            for column, width in widths.items():
                sheet.set_column(column, column, width + 2)
            if index == 0:
                sheet.freeze_panes(header_row + 1, 0)
    return file.getvalue()


def _write(sheet: Any, row: int, column: int, value: object, text: Any, formats: dict[str, Any]) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif (isinstance(value, float) and math.isfinite(value)) or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
        sheet.write_number(row, column, value)
    elif isinstance(value, datetime):
        moment = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        sheet.write_datetime(row, column, moment, formats["time"])
    elif isinstance(value, date):
        sheet.write_datetime(row, column, value, formats["date"])
    else:
        value = str(value)
        if len(value) > _MAX_CELL_LENGTH:
            value = value[: _MAX_CELL_LENGTH - 1] + "…"
        if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would put it in the file as XML
            sheet.write_rich_string(row, column, value[0], value[1], value[2:], text)
        else:
            sheet.write_string(row, column, value, text)
