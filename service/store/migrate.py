import logging

from projections import sql
from projections.connecting import Connection, connect, is_read_only

TAKE_SCHEMA_LOCK = sql.read("schema/lock")

log = logging.getLogger(__name__)


class WrongDatabase(Exception):
    pass


def migrate(database_url: str) -> None:
    """Bring the schema up to date in one transaction. Servers that start together take turns."""
    known = sql.migrations()
    with connect(database_url, autocommit=False) as connection:
        if connection.info.parameter_status("server_encoding") not in ("UTF8", None):
            raise WrongDatabase("The database must use the UTF8 encoding.")
        if is_read_only(connection):
            return _check_up_to_date(connection)
        connection.execute(TAKE_SCHEMA_LOCK)
        connection.execute(sql.read("schema/create_migrations"))
        applied = {number for (number,) in connection.execute(sql.read("schema/applied"))}
        refuse_newer("database", applied)
        for number in sorted(known.keys() - applied):
            connection.execute(sql.read(known[number]))
            connection.execute(sql.read("schema/add_migration"), (number,))


def _check_up_to_date(connection: Connection) -> None:
    applied: set[int] = set()
    if connection.execute(sql.read("schema/migrations_table")).fetchone() != (None,):
        applied = {number for (number,) in connection.execute(sql.read("schema/applied"))}
    refuse_newer("database", applied)
    if sql.migrations().keys() - applied:
        raise WrongDatabase(
            f"The database is read-only and at migration {max(applied, default=0)}, and this tablelog needs "
            f"{max(sql.migrations())}. Start it once on the primary."
        )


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
