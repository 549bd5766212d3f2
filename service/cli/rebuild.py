import time
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from service.analytics.analytics import lake_folder
from service.cli.session import database, database_options


@click.command()
@click.option("--processes", type=click.IntRange(1, 64), help="How many work at once.  [default: one a core, up to 8]")
@database_options
def rebuild(processes: int | None, **flags: Any) -> None:
    """Rebuild every projection from the log. Safe while a server runs."""
    from projections import rebuild as projections
    from projections.lake.source import connect

    with database(**flags) as settings:
        with connect(settings.database_url) as connection:
            [(games,)] = connection.execute("SELECT count(*) FROM games").fetchall()
        began_s = time.monotonic()
        with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as progress:
            bar = progress.add_task("Rebuilding", total=games)
            done = projections.rebuild(
                settings.database_url,
                lake_folder(settings),
                processes=processes,
                progress=lambda count: progress.advance(bar, count),
            )
    click.echo(f"Rebuilt {done.games} games ({done.events} events) in {time.monotonic() - began_s:.1f} s.")
    if done.unreadable:
        raise click.ClickException(f"These games could not be read, and are left out: {', '.join(done.unreadable)}")
