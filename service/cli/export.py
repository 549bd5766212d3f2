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
from projections.lake.source import connect
from projections.lake.tables import PUBLIC
from service.analytics.analytics import lake_folder
from service.cli.session import database, database_options

if TYPE_CHECKING:
    from projections.lake.reading import Reader


@contextmanager
def local_lake(**flags: Any) -> Iterator[Reader]:
    """The data folder's lake, caught up with the log. From a replica, one that is built for this command."""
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
                yield reader
        except PastCap as error:
            raise click.ClickException(error.detail) from None


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--game", type=click.Choice(list(GAMES), case_sensitive=False), help="Only games of this kind.")
@click.option("--table", "names", type=click.Choice(list(PUBLIC)), multiple=True, help="Repeatable.  [default: all]")
@database_options
def export(folder: Path, game: str | None, names: tuple[str, ...], **flags: Any) -> None:
    """Write the finished games to FOLDER as Parquet tables, with or without a running server."""
    import duckdb

    from projections.lake.export import export as write_tables

    with local_lake(**flags) as reader:
        folder.mkdir(parents=True, exist_ok=True)
        # Beside their places, so that an earlier export is replaced only once all of this one is written.
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.absolute()) as draft:
            try:
                counts = write_tables(reader, dict.fromkeys(names or PUBLIC), Path(draft), game, None)
            except duckdb.IOException as error:
                raise click.ClickException(str(error)) from None
            for table, rows in counts.items():
                file = (Path(draft) / f"{table}.parquet").replace(folder / f"{table}.parquet")
                click.echo(f"{file}: {rows} rows")
