"""A caller's own SQL, over the lake's documented tables."""

import re
from contextlib import suppress
from datetime import datetime

import duckdb
import msgspec
import polars as pl

from projections.lake import fence, tables
from projections.lake.caps import BadSql, Caps, PastCap
from projections.lake.cards import cards_of, create_cards
from projections.lake.duck import Duck
from projections.lake.folder import Folder
from projections.lake.memory import memory_capped
from projections.lake.reading import Reader, reading
from projections.lake.source import Connection
from projections.stats.formats import MAX_ROWS, as_file, frame_of
from projections.stats.user_tables import user_rows

MAX_BYTES = 32 * 2**20  # of an answer's values, as text
_MAX_MESSAGE = 1_000
_OUR_LINE = re.compile(r'\s*LINE 1: [^\n]*"the answer".*', re.DOTALL)  # a pointer into the statement round the query
_PLAIN_TYPE = re.compile(r"(BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|VARCHAR)(\[\])*")
_TIME_TYPE = re.compile(r"DATE|TIMESTAMP( WITH TIME ZONE)?")
_NESTED_TYPE = re.compile(r"JSON|(STRUCT|MAP|TUPLE).*|.*\]")


def run_query(
    connection: Connection, folder: Folder, query: str, format_name: str, caps: Caps, *, with_private: bool = False
) -> tuple[bytes, datetime]:
    """The answer in that format, and the time before which all that was committed is in it."""
    with reading(connection, folder, caps, with_private=with_private) as reader:
        try:
            with memory_capped(caps):
                _run(connection, reader, query)
                rows, as_json = _fetch(reader.duck)
        except (duckdb.InterruptException, duckdb.OutOfMemoryException, duckdb.IOException):
            raise
        except duckdb.Error as error:
            message = _OUR_LINE.sub("", str(error)).replace(str(folder.path), "lake")
            raise BadSql(message[:_MAX_MESSAGE]) from None
    if format_name != "json":
        return as_file(rows, format_name), reader.as_of
    found = rows.to_dicts()
    for row in found:
        for name in as_json:
            with suppress(msgspec.DecodeError, RecursionError):  # DuckDB's JSON can hold NaN
                row[name] = row[name] and msgspec.json.decode(row[name])
    return msgspec.json.encode({"rows": found, "columns": rows.columns, "as_of": reader.as_of}), reader.as_of


def _run(connection: Connection, reader: Reader, query: str) -> None:
    duck = reader.duck
    for table in fence.tables_read(duck, query, tables.DOCUMENTED):
        if table == "cards":
            create_cards(duck, cards_of(connection, duck, reader.every_game()))
            continue
        rows = user_rows(connection, reader, table)
        if " NOT IN " in rows:
            # DuckDB moves no condition past a limit. Else one could fail on a row that is left out, and quote it.
            rows = f"FROM ({rows}) LIMIT {2**62 - 1}"
        duck.execute(f"CREATE VIEW {table} AS {rows}")
    fence.lock(duck, reader.files())
    duck.execute(f'CREATE TABLE "the answer" AS FROM query(?) LIMIT {MAX_ROWS + 1}', [query])


def _fetch(duck: Duck) -> tuple[pl.DataFrame, list[str]]:
    """The rows, and the columns of them that hold JSON."""
    described = duck.execute('SELECT column_name, column_type FROM (DESCRIBE "the answer")').fetchall()
    sizes = [f"coalesce(strlen(#{at}::VARCHAR), 0) + {len(name) + 4}" for at, (name, _) in enumerate(described, 1)]
    measure = f"""SELECT count(*), coalesce(sum(list_sum([{", ".join(sizes)}])), 0) FROM "the answer" """
    [(count, size)] = duck.execute(measure).fetchall()
    if count > MAX_ROWS or size > MAX_BYTES:
        most = f"{MAX_ROWS} rows" if count > MAX_ROWS else f"{MAX_BYTES // 2**20} MB"
        raise PastCap("too_many_rows", f"The answer has over {most}. Add a LIMIT, or download the table.")
    values = [_writable(duck, f"#{at}", kind) for at, (_, kind) in enumerate(described, 1)]
    listed = ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
    rows = frame_of(duck.sql(f'SELECT {listed} FROM "the answer"'))
    rows.columns = [name for name, _ in described]
    return rows, [name for name, value in zip(rows.columns, values, strict=True) if value.startswith("to_json")]


def _writable(duck: Duck, value: str, kind: str) -> str:
    """JSON, CSV and polars have no common form for the other types and values, so they are given as DuckDB's text."""

    def always(condition: str) -> bool:
        return not duck.execute(f'SELECT 1 FROM "the answer" WHERE NOT ({condition}) LIMIT 1').fetchall()

    if _PLAIN_TYPE.fullmatch(kind):
        return value
    if _NESTED_TYPE.fullmatch(kind):
        return f"to_json({value})::VARCHAR"
    if kind.startswith("DECIMAL"):
        return f"{value}::DOUBLE"
    if kind.endswith("HUGEINT") and always(f"{value} IS NULL OR TRY_CAST({value} AS BIGINT) IS NOT NULL"):
        return f"{value}::BIGINT"
    if _TIME_TYPE.fullmatch(kind) and always(f"isfinite({value}) AND year({value}) BETWEEN 1 AND 9999"):
        return value
    return f"{value}::VARCHAR"
