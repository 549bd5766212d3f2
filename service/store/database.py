"""A pool of connections that keep no state that a pooler would lose, so that PgBouncer can stand in between.

Once a connection is lost, all are dropped, and requests share one attempt to connect. So an outage is
answered at once, and the first request after it is served.
"""

import asyncio
import contextvars
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import psycopg
from psycopg_pool import AsyncConnectionPool, PoolClosed, PoolTimeout, TooManyRequests

from projections import sql
from service.problems import Problem, overloaded, unavailable
from service.store.connections import Connection as Connection
from service.store.connections import Deadline
from service.store.connections import Row as Row
from service.store.groups import QueryGroups
from service.store.standby import SharedWait, confirmed, standby_unavailable

T = TypeVar("T")
Pool = AsyncConnectionPool[Connection]

MAX_WAITING = 2_000
RECONNECT_WAIT_S = 2.0  # for an attempt to connect that has gone on longer, nobody waits
_ATTEMPTS = 3

log = logging.getLogger(__name__)


class Database:
    def __init__(self, url: str, pool_size: int, timeout_s: float = 10.0) -> None:
        self.url, self.timeout_s = url, timeout_s
        self._pool_size = pool_size
        self._pool: Pool | None = None
        self._lent = 0
        self._attempt: asyncio.Task[None] | None = None
        self._attempt_due_s = 0.0
        self._down = False
        self._closing: set[asyncio.Task[None]] = set()
        self.grouped = QueryGroups(self.rows)
        self._shared_wait = SharedWait(self.wait_for_standby)

    async def open(self) -> None:
        pool: Pool = AsyncConnectionPool(
            self.url,
            connection_class=Connection,
            min_size=1,
            max_size=self._pool_size,
            timeout=self.timeout_s,
            max_waiting=MAX_WAITING,
            reconnect_timeout=0,  # no back-off: the next request tries afresh
            reconnect_failed=self._could_not_grow,
            open=False,
        )
        await pool.open()
        self._pool = pool

    async def close(self) -> None:
        if self._attempt is not None:
            self._attempt.cancel()
            await asyncio.wait([self._attempt])
        self.drop_connections()
        await asyncio.gather(*self._closing)

    @asynccontextmanager
    async def connection(self, timeout_s: float | None = None) -> AsyncIterator[Connection]:
        """In autocommit. A lost database, an unconfirmed commit, or keeping it past the timeout becomes a 503."""
        pool, connection = await self._borrow()
        self._lent += 1
        connection.unconfirmed = False
        confirmed.set(False)
        try:
            with Deadline(connection, timeout_s or self.timeout_s):
                yield connection
            if connection.unconfirmed:
                raise standby_unavailable()
        except psycopg.Error as error:
            if (problem := outage(error)) is None:
                raise
            log.warning("A query failed: %s", error)
            if pool is self._pool and needs_new_connections(connection, error):
                self.drop_connections()
            raise problem from error
        finally:
            self._lent -= 1
            await pool.putconn(connection)

    async def rows(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Run a statement of `sql/` by its name, such as `keys/add_key`."""
        async with self.connection() as connection:
            return await rows(connection, query, parameters)

    async def confirm(self) -> None:
        """Returns once a failover to the synchronous standby can lose nothing that has been read or written so far.

        Every route that writes gets this before its answer. Other work calls it before it tells anybody of a write.
        """
        await self._shared_wait()

    async def wait_for_standby(self, timeout_s: float | None = None) -> None:
        async with self.connection(timeout_s) as connection:
            await rows(connection, "operations/wait_for_standby")

    async def reachable(self) -> Pool:
        """Raises a 503 if the database was lost and cannot be reached again now."""
        if self._pool is None:
            if self._attempt is None or self._attempt.done():
                self._attempt = asyncio.create_task(self._reconnect(), context=contextvars.Context())
                self._attempt_due_s = time.monotonic() + RECONNECT_WAIT_S
            await asyncio.wait([self._attempt], timeout=max(0.0, self._attempt_due_s - time.monotonic()))
        if self._pool is None:
            raise unavailable()
        return self._pool

    def drop_connections(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            closing = asyncio.create_task(pool.close(timeout=0.1))
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    async def _borrow(self) -> tuple[Pool, Connection]:
        for _ in range(_ATTEMPTS):
            pool = await self.reachable()
            try:
                connection = await pool.getconn()
            except PoolClosed:
                continue
            except TooManyRequests:
                raise overloaded("queries") from None
            except PoolTimeout:
                raise (overloaded("queries") if self._lent else unavailable()) from None
            if not connection.has_hung_up():
                return pool, connection
            if pool is self._pool:
                self.drop_connections()
            await connection.close()
        raise unavailable()

    async def _reconnect(self) -> None:
        try:
            await (await Connection.connect(self.url)).close()
        except psycopg.Error as error:
            if not self._down:
                # What is said of a connection that ran no query of ours quotes no data.
                log.error("The database cannot be reached: %s", str(error).partition("\n")[0])
            self._down = True
            return
        if self._down:
            log.warning("The database is back.")
        self._down = False
        await self.open()

    def _could_not_grow(self, pool: AsyncConnectionPool[Any]) -> None:
        if pool is self._pool and not pool.get_stats()["pool_size"]:
            self.drop_connections()


def run_with_database(url: str, work: Callable[[Database], Awaitable[T]], timeout_s: float = 10.0) -> T:
    """For a command or a task, which has no event loop. It takes one connection."""

    async def run() -> T:
        database = Database(url, 1, timeout_s)
        try:
            return await work(database)
        finally:
            await database.close()

    return asyncio.run(run())


def outage(error: psycopg.Error) -> Problem | None:
    """The 503 for an error that is the database's own trouble. None if the statement or a value is to blame."""
    state = error.sqlstate or ""
    if state == psycopg.errors.DiskFull.sqlstate:
        return Problem(503, "database_full", "The database's disk is full. Nothing was changed.")
    if state == psycopg.errors.ReadOnlySqlTransaction.sqlstate:
        return Problem(503, "database_read_only", "The database takes no writes just now. Nothing was changed.")
    past_a_limit = state.startswith("54")  # such as a value too long for an index
    return unavailable() if isinstance(error, psycopg.OperationalError) and not past_a_limit else None


def needs_new_connections(connection: Connection, error: psycopg.Error) -> bool:
    """After a failover, connections to the old primary live on, read-only. A cancelled query was answered."""
    if isinstance(error, psycopg.errors.QueryCanceled):
        return False
    return connection.closed or isinstance(error, psycopg.errors.ReadOnlySqlTransaction)


async def rows(connection: Connection, query: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
    cursor = await connection.execute(sql.read(query), parameters, binary=True)
    return await cursor.fetchall() if cursor.description else []
