"""The server's connections to Postgres: making one, and noticing that Postgres has gone, hangs or takes too long."""

import asyncio
import os
import select
import socket
from contextlib import suppress
from typing import Any, Self

import psycopg
from psycopg.pq import TransactionStatus

from projections import sql
from projections.connecting import PIN_SETTINGS, connection_options

Row = tuple[Any, ...]

CONNECT_TIMEOUT_S = 5
CANCEL_GRACE_S = 0.5

_cancelling: set[asyncio.Task[None]] = set()


class Connection(psycopg.AsyncConnection[Row]):
    """The asynchronous twin of `projections.connecting.Connection`. `connect` needs only the URL."""

    must_begin = False
    unconfirmed = False  # a commit stopped waiting for the synchronous standby; whoever borrows it resets this

    @classmethod
    async def connect(cls, conninfo: str = "", **options: Any) -> Self:
        connection = await super().connect(
            conninfo, **options | connection_options(conninfo, "tablelog", CONNECT_TIMEOUT_S)
        )
        connection.add_notice_handler(connection._note_unconfirmed)
        try:
            with Deadline(connection, CONNECT_TIMEOUT_S):  # PgBouncer lets us in without a server behind it
                [(read_committed, *_)] = await (await connection.execute(sql.read(PIN_SETTINGS))).fetchall()
            connection.must_begin = not read_committed
            await connection.set_isolation_level(psycopg.IsolationLevel.READ_COMMITTED)
        except BaseException:
            await connection.close()
            raise
        return connection

    async def execute(self, *arguments: Any, **options: Any) -> psycopg.AsyncCursor[Row]:
        if self.must_begin and self.pgconn.transaction_status == TransactionStatus.IDLE:
            async with self.transaction():
                return await super().execute(*arguments, **options)
        return await super().execute(*arguments, **options)

    def _note_unconfirmed(self, notice: psycopg.errors.Diagnostic) -> None:
        """Postgres then reports success, with a warning whose text depends on its language."""
        if notice.source_function == "SyncRepWaitForLSN":
            self.unconfirmed = True

    def has_hung_up(self) -> bool:
        """For an idle connection, to which the server says nothing but goodbye. It costs no round trip."""
        if self.closed:
            return True
        poll = select.poll()
        poll.register(self.fileno(), select.POLLIN)
        return bool(poll.poll(0))


class Deadline:
    """Makes the block's query fail after this long. Cancelling its task instead would wait on a hung server.

    Postgres is first asked to cancel the query, since it would not notice a closed socket while it waits for a lock.
    If no answer comes, the socket is cut. The connection is not used again, in case the request arrives late.
    """

    __slots__ = ("_connection", "_passed", "_timer")

    def __init__(self, connection: Connection, timeout_s: float) -> None:
        self._connection, self._passed = connection, False
        self._timer = asyncio.get_running_loop().call_later(timeout_s, self._pass)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self._timer.cancel()
        if self._passed:
            self._connection.pgconn.finish()

    def _pass(self) -> None:
        self._passed = True
        self._timer = asyncio.get_running_loop().call_later(CANCEL_GRACE_S, self._cut)
        task = asyncio.create_task(self._cancel())
        _cancelling.add(task)
        task.add_done_callback(_cancelling.discard)

    async def _cancel(self) -> None:
        with suppress(psycopg.Error, OSError):
            await self._connection.cancel_safe(timeout=CONNECT_TIMEOUT_S)

    def _cut(self) -> None:
        with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(self._connection.fileno())) as same:
            same.shutdown(socket.SHUT_RDWR)
