"""DuckDB under caps, and views of the lake's files."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb

from projections.lake import tables
from projections.lake.manifest import Segment, table_file

Duck = duckdb.DuckDBPyConnection

MAX_SPILL = "8GB"


def open_duck(scratch: Path, memory_mb: int, threads: int) -> Duck:
    duck = duckdb.connect(
        config={
            "memory_limit": f"{memory_mb}MiB",
            "threads": threads,
            "temp_directory": str(scratch / "spill"),
            "max_temp_directory_size": MAX_SPILL,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
    )
    duck.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    return duck


def literal(text: object) -> str:
    """For where DuckDB takes no parameter. Not for users' text."""
    return "'" + str(text).replace("'", "''") + "'"


def file_literal(path: Path | str) -> str:
    """DuckDB reads a path as a pattern, and a data folder may have brackets in its name."""
    return literal(glob.escape(str(path)))


def live_rows(home: Path, segments: Sequence[Segment], table: str) -> str | None:
    """A query for the table's rows in these segments that no tombstone covers. None if none has the table."""

    def scan(some: Iterable[Segment]) -> str:
        files = ", ".join(file_literal(table_file(home, segment, table)) for segment in some)
        return f"SELECT * FROM read_parquet([{files}], hive_partitioning = false)"

    holding = [segment for segment in segments if table in segment.sizes]
    clean = [segment for segment in holding if not segment.tombstones]
    parts = [scan(clean)] if clean else []
    for segment in holding:
        if segment.tombstones:
            parts.append(f"{scan([segment])} WHERE game NOT IN ({', '.join(map(str, segment.tombstones))})")
    return " UNION ALL ".join(parts) or None


def no_rows(table: str) -> str:
    """A query with the table's columns and no row."""
    if table in tables.STAGED:
        listed = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in tables.columns(table).items())
        return f"SELECT {listed} WHERE false"
    empty = ", ".join(f"{name} AS ({no_rows(name)})" for name in tables.STAGED)
    return f"WITH {empty} SELECT * FROM ({tables.derived()[table]}\n)"
