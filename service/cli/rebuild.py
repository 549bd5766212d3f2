import time
from functools import partial
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from domain.match.narration import counted
from domain.registry import GAMES
from projections import sql
from service.analytics.analytics import lake_folder
from service.cli.session import chosen_cluster, cluster_option, database, database_options
from service.workers.executors import open_executor
from service.workers.pool import usable_cores

MAX_DEFAULT_PROCESSES = 8


@click.command()
@click.option("--processes", type=click.IntRange(1, 64), help="How many work at once.  [default: one a core, up to 8]")
@click.option(
    "--reviews",
    "with_reviews",
    is_flag=True,
    help="Review games with people in them now, and do not leave it to the server.",
)
@cluster_option
@database_options
def rebuild(processes: int | None, with_reviews: bool, cluster: str | None, **flags: Any) -> None:
    """Rebuild every projection from the log. Safe while a server runs."""
    from projections import rebuild as projections
    from projections import reviews
    from projections.lake.source import connect

    cluster = chosen_cluster(cluster, "--processes", processes)
    processes = processes or min(usable_cores(), MAX_DEFAULT_PROCESSES)
    with database(writes=True, cluster=cluster, **flags) as settings, open_executor(processes, cluster) as executor:
        with connect(settings.database_url) as connection:
            [(games,)] = connection.execute(sql.read("log/count_games")).fetchall()
            missing = connection.execute(sql.read("log/not_installed"), {"kinds": list(GAMES)}).fetchall()
        began_s = time.monotonic()
        with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as progress:
            bar = progress.add_task("Rebuilding", total=games)
            done = projections.rebuild(
                settings.database_url,
                lake_folder(settings),
                executor=executor,
                progress=lambda count: progress.advance(bar, count),
            )
            with connect(settings.database_url) as connection:
                connection.execute(sql.read("weighings/clear"))
                waiting, failed = reviews.queue_again(connection), []
                if with_reviews:
                    bar = progress.add_task("Reviewing", total=waiting)
                    failed = reviews.review_waiting(connection, executor, partial(progress.advance, bar))
    click.echo(f"Rebuilt {done.games} games ({done.events} events) in {time.monotonic() - began_s:.1f} s.")
    if waiting and with_reviews:
        click.echo(f"Reviewed {counted(waiting - len(failed), 'game')}.")
    elif waiting:
        click.echo(f"The server will review {counted(waiting, 'game')} again in the background.")
    for kind, package, ids in missing:
        lacking = f"the package {package}" if package else "its package"
        click.echo(f"Left out {counted(len(ids), 'game')} of {kind}, as {lacking} is not installed.")
    left_out = {game for _, _, ids in missing for game in ids}
    if unreadable := [game for game in done.unreadable if game not in left_out]:
        raise click.ClickException(f"These games could not be read, and are left out: {', '.join(unreadable)}")
    if failed := [game for game in failed if game not in left_out]:
        raise click.ClickException(f"These games could not be reviewed: {', '.join(failed)}")
