"""How every connection to Postgres is made, whatever the server's or the role's defaults, and also behind PgBouncer."""

import os
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from projections import sql

PIN_SETTINGS = "operations/pin_settings"


def connection_options(url: str, application_name: str, connect_timeout_s: int) -> dict[str, Any]:
    return {
        "autocommit": True,
        "prepare_threshold": None,  # a prepared statement would stay behind in PgBouncer's connection
        "connect_timeout": connect_timeout_s,
        # A network that drops a connection without a word is noticed within a minute, not the usual two hours.
        "keepalives_idle": 30,
        "keepalives_interval": 10,
        "keepalives_count": 3,
        "tcp_user_timeout": 60_000,  # keepalives wait while sent data is unacknowledged, which can take 15 minutes
        "client_encoding": "utf8",
        "application_name": application_name,
        **host_choice(url),
    }


def host_choice(url: str) -> dict[str, str]:
    """Of several hosts, take the one that takes writes. A lone host is used even when it is read-only, for reads."""
    parts = conninfo_to_dict(url)
    hosts = [str(parts.get(name) or os.environ.get(f"PG{name.upper()}", "")) for name in ("host", "hostaddr")]
    chosen = "target_session_attrs" in parts or "PGTARGETSESSIONATTRS" in os.environ
    return {"target_session_attrs": "read-write"} if not chosen and any("," in each for each in hosts) else {}


class Connection(psycopg.Connection[tuple[Any, ...]]):
    """Every statement runs at READ COMMITTED, so that one that has waited for a lock sees what its holder did.

    Where the default is another level, a lone statement gets a transaction of its own that says so.
    """

    must_begin = False

    def execute(self, *arguments: Any, **options: Any) -> psycopg.Cursor[tuple[Any, ...]]:
        if self.must_begin and self.autocommit and self.pgconn.transaction_status == TransactionStatus.IDLE:
            with self.transaction():
                return super().execute(*arguments, **options)
        return super().execute(*arguments, **options)


def connect(url: str, application_name: str = "tablelog", *, autocommit: bool = True) -> Connection:
    connection = Connection.connect(url, **connection_options(url, application_name, 10))
    try:
        [(read_committed, *_)] = connection.execute(sql.read(PIN_SETTINGS)).fetchall()
    except BaseException:
        connection.close()
        raise
    connection.must_begin, connection.autocommit = not read_committed, autocommit
    connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    return connection


def is_read_only(connection: psycopg.Connection[tuple[Any, ...]]) -> bool:
    """As on a replica, or for a role that may only read."""
    return connection.execute(sql.read("operations/read_only")).fetchone() == (True,)
