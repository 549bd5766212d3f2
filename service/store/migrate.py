import logging

import psycopg

import sql

TAKE_SCHEMA_LOCK = "SELECT pg_advisory_xact_lock(7461626, 0)"

log = logging.getLogger(__name__)


class WrongDatabase(Exception):
    pass


def migrate(database_url: str) -> None:
    """Bring the schema up to date in one transaction. Servers that start together take turns."""
    known = sql.migrations()
    with psycopg.connect(database_url, prepare_threshold=None, connect_timeout=10) as connection:
        if connection.info.parameter_status("server_encoding") not in ("UTF8", None):
            raise WrongDatabase("The database must use the UTF8 encoding.")
        # Whatever the default, so that the one who waited sees what the other has done.
        connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.execute(TAKE_SCHEMA_LOCK)
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
        applied = {number for (number,) in connection.execute("SELECT number FROM migrations")}
        refuse_newer("database", applied)
        for number in sorted(known.keys() - applied):
            connection.execute(sql.read(known[number]))
            connection.execute("INSERT INTO migrations (number) VALUES (%s)", (number,))


def refuse_newer(what: str, applied: set[int]) -> None:
    known = sql.migrations()
    if unknown := applied - known.keys():
        raise WrongDatabase(
            f"The {what} is at migration {max(unknown)}, and this tablelog knows only up to {max(known)}. "
            "Upgrade tablelog."
        )


def warn_unless_durable(database_url: str) -> None:
    with psycopg.connect(database_url, prepare_threshold=None, connect_timeout=10) as connection:
        for (name,) in connection.execute(
            "SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'"
        ):
            log.warning("Postgres has %s off, so a crash can lose moves that were acknowledged.", name)
