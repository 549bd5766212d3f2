"""A pool of connections that keep no session state, so that PgBouncer can stand in between."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import psycopg
from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool, TooManyRequests

import sql
from service.problems import overloaded, unavailable

Row = tuple[Any, ...]
Connection = AsyncConnection[Row]

CONNECTION_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "prepare_threshold": None,
    "connect_timeout": 5,
    "client_encoding": "utf8",
    "application_name": "tablelog",
}
POOL_WAIT_S = 5.0
MAX_WAITING = 2_000

log = logging.getLogger(__name__)


class Database:
    def __init__(self, url: str, pool_size: int) -> None:
        self.url = url
        self._pool: AsyncConnectionPool[Connection] = AsyncConnectionPool(
            url,
            kwargs=CONNECTION_OPTIONS,
            min_size=1,
            max_size=pool_size,
            timeout=POOL_WAIT_S,
            max_waiting=MAX_WAITING,
            reconnect_timeout=2,  # then the next request tries afresh, instead of a long back-off
            open=False,
        )

    async def open(self) -> None:
        await self._pool.open()

    async def close(self) -> None:
        await self._pool.close()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """In autocommit. Losing the database becomes a 503."""
        try:
            async with self._pool.connection() as connection:
                yield connection
        except TooManyRequests:
            raise overloaded("queries") from None
        except psycopg.OperationalError as error:
            log.warning("The database is unavailable: %s", type(error).__name__)
            await self._pool.check()  # when one connection has died, so have its neighbours
            raise unavailable() from error

    async def rows(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Run the file `sql/<query>.sql`."""
        async with self.connection() as connection:
            return await rows(connection, query, parameters)


async def rows(connection: Connection, query: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
    cursor = await connection.execute(sql.read(query), parameters, binary=True)
    return await cursor.fetchall() if cursor.description else []
