"""Creating, checking and upgrading the schema."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg.sql import SQL, Identifier

from projections import sql
from projections.connecting import Connection, connect

PROGRESS_S = 5.0
_RETRY_S = 0.5

log = logging.getLogger(__name__)


class WrongDatabase(Exception):
    pass


def migrate(database_url: str, *, upgrade: bool = True) -> range:
    """Bring the schema up to date in one transaction, and return the migrations that it took.

    Without `upgrade`, only an empty database is changed. One that is up to date is only read.
    """
    known = sql.migrations()
    with connect(database_url, autocommit=False) as connection:
        if connection.info.parameter_status("server_encoding") not in ("UTF8", None):
            raise WrongDatabase("The database must use the UTF8 encoding.")
        connection.execute(sql.read("schema/no_timeouts"))
        if not (pending := _pending(connection, upgrade)):
            return pending
        with _progress("Waiting for another process that is changing the schema"):
            take_schema_lock(connection)
        if not (pending := _pending(connection, upgrade)):
            return pending
        connection.execute(sql.read("schema/create_migrations"))
        is_upgrade = pending.start > 1
        if is_upgrade:
            log.info("Upgrading the database from migration %d to %d.", pending.start - 1, pending[-1])
            with _progress("Waiting for other sessions, such as a backup, to let go of the tables"):
                _lock_tables(connection, pending.start)
        for number in pending:
            name, began_s = known[number].removeprefix("migrations/"), time.monotonic()
            with _progress(f"Applying migration {name}"):
                connection.execute(sql.read(known[number]))
            connection.execute(sql.read("schema/add_migration"), (number,))
            if is_upgrade:
                log.info("Applied migration %s in %.1f s.", name, time.monotonic() - began_s)
    return pending


def take_schema_lock(connection: Connection) -> None:
    """Until the transaction ends, which none of the role's timeouts can now hasten."""
    connection.execute(sql.read("schema/no_timeouts"))
    connection.execute(sql.read("schema/lock"))


def _pending(connection: Connection, upgrade: bool) -> range:
    [(exists, can_change)] = connection.execute(sql.read("schema/state")).fetchall()
    applied = {number for (number,) in connection.execute(sql.read("schema/applied"))} if exists else set()
    refuse_newer("database", applied)
    at, needed = max(applied, default=0), max(sql.migrations())
    if at < needed and not can_change:
        raise WrongDatabase(
            f"The database is read-only and at migration {at}, and this tablelog needs {needed}. "
            "Run `tablelog migrate` on the primary, as the role that owns the tables."
        )
    if 0 < at < needed and not upgrade:
        raise WrongDatabase(
            f"The database is at migration {at}, and this tablelog needs {needed}. Nothing was changed. Use the "
            "release that serves it, or upgrade it with `tablelog migrate`, after which that release cannot start."
        )
    return range(at + 1, needed + 1)


def _lock_tables(connection: Connection, first_pending: int) -> None:
    """All at once or not at all, so that no migration waits for a running server that waits for it.

    Each try ends before Postgres would look for a deadlock, so none of the server's statements is ended for one.
    """
    applied = "\n".join(sql.read(name) for number, name in sql.migrations().items() if number < first_pending)
    created = re.findall(r"(?m)^CREATE (?:UNLOGGED )?TABLE (\w+)", applied)
    tables = SQL(", ").join(Identifier(name) for (name,) in connection.execute(sql.read("schema/tables"), (created,)))
    # This mode holds up no read or write, and waiting for it makes an autovacuum give way.
    connection.execute(SQL(sql.read("schema/lock_out_vacuum")).format(tables))
    while True:
        try:
            with connection.transaction():
                connection.execute(sql.read("schema/short_timeout"))
                connection.execute(SQL(sql.read("schema/lock_tables")).format(tables))
                connection.execute(sql.read("schema/no_timeouts"))
            return
        except (psycopg.errors.QueryCanceled, psycopg.errors.DeadlockDetected):
            time.sleep(_RETRY_S)


@contextmanager
def _progress(what: str) -> Iterator[None]:
    done, began_s = threading.Event(), time.monotonic()

    def report() -> None:
        while not done.wait(PROGRESS_S):
            log.info("%s: %.0f s so far.", what, time.monotonic() - began_s)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def refuse_newer(what: str, applied: set[int]) -> None:
    known = sql.migrations()
    if unknown := applied - known.keys():
        raise WrongDatabase(
            f"The {what} is at migration {max(unknown)}, and this tablelog knows only up to {max(known)}. "
            "Upgrade tablelog."
        )


def warn_unless_durable(database_url: str) -> None:
    with connect(database_url) as connection:
        for (name,) in connection.execute(sql.read("operations/durability_off")):
            log.warning("Postgres has %s off, so a crash can lose moves that were acknowledged.", name)
