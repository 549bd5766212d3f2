"""The result of any query as CSV or JSON."""

from collections.abc import Iterator, Sequence
from itertools import count

import click
import duckdb
import msgspec
from duckdb.sqltypes import DuckDBPyType
from polars.exceptions import PanicException

from projections.stats.formats import as_file, frame_of

# Written as they are. Any other type, such as an interval, is written as DuckDB prints it.
_PLAIN = {
    *("boolean", "tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint"),
    *("float", "double", "decimal", "varchar", "date", "time", "timestamp", "timestamp with time zone"),
}


def encode_result(result: duckdb.DuckDBPyRelation, format_name: str) -> bytes:
    columns = []
    for place, (name, kind) in enumerate(zip(_distinct(result.columns), result.types, strict=True), 1):
        columns.append(f"CAST(#{place} AS {_writable(kind)}) AS {_quoted(name)}")
    rows = frame_of(result.project(", ".join(columns)))
    try:
        return as_file(rows, "csv") if format_name == "csv" else msgspec.json.encode(rows.to_dicts()) + b"\n"
    except PanicException:
        raise click.ClickException(
            "A value, such as an infinite date, cannot be written. Cast it to VARCHAR."
        ) from None


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """A second `game` becomes `game_1`. DuckDB takes names that differ only in case for one."""
    given = {name.lower() for name in names}
    used: set[str] = set()
    for name in names:
        if name.lower() in used:
            name = next(new for n in count(1) if (new := f"{name}_{n}").lower() not in given | used)
        used.add(name.lower())
        yield name


def _writable(kind: DuckDBPyType) -> str:
    if kind.id == "hugeint":  # what a sum gives
        return "BIGINT"
    if kind.id in ("list", "array"):
        return f"{_writable(_parts(kind)[0][1])}[]"
    if kind.id == "struct" and _parts(kind) and all(name for name, _ in _parts(kind)):
        return f"STRUCT({', '.join(f'{_quoted(name)} {_writable(part)}' for name, part in _parts(kind))})"
    if kind.id == "map":
        return f"MAP({', '.join(_writable(part) for _, part in _parts(kind))})"
    return str(kind) if kind.id in _PLAIN else "VARCHAR"


def _parts(kind: DuckDBPyType) -> list[tuple[str, DuckDBPyType]]:
    return [(name, part) for name, part in kind.children if isinstance(part, DuckDBPyType)]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
