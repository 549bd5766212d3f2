from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from projections.lake.tables import DOCUMENTED, PUBLIC, VIEWS
from service.cli.export import local_lake
from service.cli.session import database_options

if TYPE_CHECKING:
    from projections.lake.duck import Duck

SHOWN_ROWS = 100


@click.command()
@click.argument("query")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of exported or downloaded tables.  [default: the data folder's own lake]",
)
@click.option(
    "--format", "format_name", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
@database_options
def sql(query: str, source: Path | None, format_name: str, **flags: Any) -> None:
    """Run QUERY with DuckDB on the lake's tables, such as games, seats and facts. `-` reads it from the input."""
    import duckdb

    text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace") if query == "-" else query
    try:
        with _exported(source) if source else _local(text, flags) as duck:
            _show(duck, text, format_name)
    except duckdb.Error as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def _exported(source: Path) -> Iterator[Duck]:
    import duckdb

    from projections.lake.duck import file_literal

    files = {table: file for table in DOCUMENTED if (file := source.absolute() / f"{table}.parquet").is_file()}
    if not files:
        raise click.ClickException(f"{source} holds none of {', '.join(f'{table}.parquet' for table in PUBLIC)}.")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as duck:
        duck.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        for table, file in files.items():
            duck.execute(f"CREATE VIEW {table} AS FROM read_parquet({file_literal(file)}, hive_partitioning = false)")
        yield duck


@contextmanager
def _local(query: str, flags: dict[str, Any]) -> Iterator[Duck]:
    from projections.lake.cards import cards_of, create_cards
    from projections.stats.user_tables import user_rows

    with local_lake(**flags) as (connection, reader):
        create_cards(reader.duck, cards_of(connection, reader.duck, reader.every_game()))
        for table in (*PUBLIC, *(view for view in VIEWS if view in query.lower())):  # a view can be costly to make
            reader.duck.execute(f"CREATE VIEW {table} AS {user_rows(connection, reader, table)}")
        yield reader.duck


def _show(duck: Duck, query: str, format_name: str) -> None:
    result = duck.sql(query)
    if result is None:  # a statement such as COPY
        return
    if format_name == "table":
        result.show(max_rows=SHOWN_ROWS)
        return
    from service.cli.results import encode_result

    sys.stdout.buffer.write(encode_result(result, format_name))
