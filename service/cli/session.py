"""What the commands that use the database share: settings, a migrated Postgres, and plain errors."""

import logging.config
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, TypeVar

import click
import psycopg
from msgspec.structs import replace

from projections.lake.folder import LakeUnavailable
from service.app.lifetime import stop_on_hangup
from service.cluster import ClusterUnavailable
from service.observe.logs import log_config
from service.postgres.embedded import PostgresUnavailable, own_postgres
from service.problems import EXPLAINED, Problem
from service.settings import BadSetting, Settings, load_settings
from service.store.database import Database, run_with_database
from service.store.migrate import WrongDatabase, migrate

F = TypeVar("F", bound=Callable[..., Any])


def database_options(command: F) -> F:
    url = click.option("--database-url", help="A Postgres to use, instead of tablelog's own.")
    folder = click.option("--data-dir", help="The folder for the lake, and for tablelog's own Postgres.")
    return folder(url(command))


cluster_option = click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler, whose workers do the long work.")


def chosen_cluster(cluster: str | None, local_flag: str, processes: int | None) -> str:
    """The scheduler's address, or "". A flag that asks for local processes wins over `TABLELOG_CLUSTER`."""
    if cluster and processes:
        raise click.UsageError(f"Give {local_flag} or --cluster, not both.")
    with plain_errors():
        return "" if processes else load_settings(cluster=cluster).cluster


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except EXPLAINED as error:
        raise click.ClickException(error.detail) from None
    except (BadSetting, ClusterUnavailable, LakeUnavailable, PostgresUnavailable, WrongDatabase, OSError) as error:
        raise click.ClickException(str(error)) from None
    except (psycopg.OperationalError, psycopg.ProgrammingError, psycopg.InternalError) as error:
        raise click.ClickException(f"Postgres: {error}") from None


@contextmanager
def database(
    *, schema: Literal["current", "upgrade", "any"] = "current", writes: bool = False, **flags: Any
) -> Iterator[Settings]:
    """The settings, with `database_url` naming a Postgres that runs until the block ends.

    With `current` an empty database gets the schema, and an older one is refused.
    A block that `writes` begins and ends only once the synchronous standby has everything.
    """
    # So that the block unwinds and our Postgres stops, and a script does not take half a job for a whole one.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    stop_on_hangup()
    with plain_errors(), ExitStack() as stack:
        settings = load_settings(**flags)
        if not settings.database_url:
            settings = replace(settings, database_url=stack.enter_context(own_postgres(settings.data_path)))
        if schema == "upgrade":
            logging.config.dictConfig(log_config(settings.log_level))
        if schema != "any":
            migrate(settings.database_url, upgrade=schema == "upgrade")
        if writes:
            confirm_writes(settings)
        yield settings
        if writes:
            confirm_writes(settings)


def confirm_writes(settings: Settings) -> None:
    try:
        run_with_database(settings.database_url, Database.confirm, settings.database_timeout_s)
    except Problem as problem:
        who = "The database's synchronous standby" if problem.code == "standby_unavailable" else "The database"
        raise click.ClickException(f"{who} did not answer. Run the command again once it is back.") from None


def show_progress() -> None:
    """Of migrations, as plain lines on standard error."""
    log = logging.getLogger(migrate.__module__)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
