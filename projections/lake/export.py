"""The lake's public tables as plain Parquet files, one for each table."""

from collections.abc import Iterable
from pathlib import Path

from projections.lake.duck import literal
from projections.lake.reading import Reader


def export(reader: Reader, names: Iterable[str], directory: Path, kind: str | None, app: str | None) -> dict[str, int]:
    """Write `<table>.parquet` for each, all as of one moment. Returns their numbers of rows."""
    reader.duck.execute("SET preserve_insertion_order = false")  # keeping the order of rows costs memory
    counts = {}
    for table in names:
        file = literal(directory / f"{table}.parquet")
        copy = f"COPY ({reader.visible_rows(table, kind, app)}) TO {file} (FORMAT parquet, COMPRESSION snappy)"
        [(counts[table],)] = reader.duck.execute(copy).fetchall()
    return counts
