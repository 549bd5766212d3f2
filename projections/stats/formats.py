"""Rows as JSON, or as a file."""

import re
from io import BytesIO
from itertools import chain

import duckdb
import msgspec
import polars as pl

from projections.lake.caps import too_many_rows
from projections.workbook import write_workbook

MAX_ROWS = 100_000
# A spreadsheet runs a cell that begins with one of these, also after spaces, and in their wide forms. One that is set
# to split at semicolons or tabs begins a new cell after each.
FORMULA = r"(^|[;\t\r\n])([\s\"]*[=+\-@＝＋－＠])"


def frame_of(result: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    """DuckDB adds whole numbers up in 128 bits, which JSON and most readers of Parquet do not have."""
    rows = pl.DataFrame(result)
    return rows.with_columns(
        pl.col(name).cast(pl.Float64 if getattr(kind, "scale", 0) else pl.Int64)
        for name, kind in rows.schema.items()
        if kind in (pl.Decimal, pl.Int128)
    )


def bounded(rows: pl.DataFrame) -> pl.DataFrame:
    if rows.height > MAX_ROWS:
        raise too_many_rows(MAX_ROWS)
    return rows


def as_file(rows: pl.DataFrame, format_name: str) -> bytes:
    file = BytesIO()
    if format_name == "csv":
        rows = _flat(rows).with_columns(pl.col(pl.String).str.replace_all(FORMULA, "${1}'${2}"))
        rows.columns = [re.sub(FORMULA, r"\1'\2", name) for name in rows.columns]
        # With no byte order mark, Excel reads names in the wrong encoding.
        rows.write_csv(file, include_bom=True, line_terminator="\r\n")
    elif format_name == "xlsx":
        return write_workbook({"rows": chain([rows.columns], _flat(rows).iter_rows())})
    elif format_name == "parquet":
        rows.write_parquet(file)
    else:
        rows.write_ipc(file, compat_level=pl.CompatLevel.oldest())
    return file.getvalue()


def _flat(rows: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet has no lists, so they are written as JSON."""
    return rows.with_columns(
        pl.Series(
            name,
            [None if each is None else msgspec.json.encode(each).decode() for each in rows[name].to_list()],
            pl.String,
        )
        for name, kind in rows.schema.items()
        if kind.is_nested()
    )
