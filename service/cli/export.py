from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import TIMEOUT_MAX
from typing import TYPE_CHECKING, Any

import click

from domain.registry import GAMES
from projections.connecting import is_read_only
from projections.lake import projector
from projections.lake.caps import Caps, PastCap
from projections.lake.source import Connection, connect
from projections.lake.tables import DOCUMENTED
from projections.stats.catalogue import FILTERS
from projections.stats.question import BadQuestion, collect, read_selection
from service.analytics.analytics import lake_folder
from service.cli.session import database, database_options

if TYPE_CHECKING:
    from projections.lake.reading import Reader


@contextmanager
def local_lake(**flags: Any) -> Iterator[tuple[Connection, Reader]]:
    """The data folder's lake, caught up with the log. For one who may only read, one that is built for this command."""
    from projections.lake.reading import reading
    from projections.lake.transient import transient_lake

    with database(**flags) as settings, connect(settings.database_url) as connection:
        folder = lake_folder(settings)
        caps = Caps(TIMEOUT_MAX, settings.stats_memory_mb, os.cpu_count() or 1)
        read_only = is_read_only(connection)
        if not read_only:
            projector.catch_up(connection, folder)
        try:
            open_lake = transient_lake if read_only else partial(reading, with_private=True)
            with open_lake(connection, folder, caps) as reader:
                # A server may merge these away before a long export comes to its last table.
                reader.home.fetch(each for each in reader.segments if each.events < projector.FULL_SEGMENT_EVENTS)
                yield connection, reader
        except PastCap as error:
            raise click.ClickException(error.detail) from None


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--game", type=click.Choice(list(GAMES), case_sensitive=False), help="Only games of this kind.")
@click.option(
    "--table", "names", type=click.Choice(list(DOCUMENTED)), multiple=True, help="Repeatable.  [default: all]"
)
@click.option(
    "--filter", "filters", multiple=True, metavar="K=V", help="As statistics take, like tag=spring. Repeatable."
)
@click.option("--format", "suffix", type=click.Choice(["parquet", "csv"]), default="parquet", show_default=True)
@database_options
def export(
    folder: Path, game: str | None, names: tuple[str, ...], filters: tuple[str, ...], suffix: str, **flags: Any
) -> None:
    """Write the lake's tables to FOLDER, with or without a running server."""
    import duckdb

    from projections.stats.download import write_table

    pairs = [(name.strip(), value) for name, _, value in (each.partition("=") for each in filters)]
    try:
        if blank := [name for name, value in pairs if not value]:
            raise BadQuestion(blank[0], "it needs a value, as in tag=spring")
        selection = read_selection(collect(pairs, [name for name in FILTERS if name != "card"]), game, None)
    except BadQuestion as error:
        raise click.BadParameter(f"{error.parameter}: {error.cause}.", param_hint="--filter") from None
    with local_lake(**flags) as (connection, reader):
        folder.mkdir(parents=True, exist_ok=True)
        # Beside their places, so that an earlier export is replaced only once all of this one is written.
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.absolute()) as draft:
            try:
                files = {table: Path(draft) / f"{table}.{suffix}" for table in names or DOCUMENTED}
                counts = {file: write_table(connection, reader, name, selection, file) for name, file in files.items()}
            except duckdb.IOException as error:
                raise click.ClickException(str(error)) from None
            for file, rows in counts.items():
                click.echo(f"{file.replace(folder / file.name)}: {rows} rows")
