"""Reading the database from a task in a worker process, so that a long log never passes through the server."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Protocol, TypeVar

import psycopg
from msgspec import Struct

from service.store.connections import Connection, Deadline, Row
from service.store.database import Database, outage, rows

T = TypeVar("T")


class RowSource(Protocol):
    """The server's `Database`, or a worker's one connection."""

    async def rows(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[Row]: ...


class _Snapshot:
    def __init__(self, connection: Connection, timeout_s: float) -> None:
        self._connection, self._timeout_s = connection, timeout_s

    async def rows(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        with Deadline(self._connection, self._timeout_s):
            return await rows(self._connection, query, parameters)


class Reader(Struct, frozen=True):
    url: str
    timeout_s: float

    @classmethod
    def of(cls, database: Database) -> "Reader":
        return cls(database.url, database.timeout_s)

    def read(self, parameters: Mapping[str, Any], *queries: str) -> list[list[Row]]:
        """The rows of each named statement of `sql/`."""

        async def read_all(source: RowSource) -> list[list[Row]]:
            return [await source.rows(query, parameters) for query in queries]

        return self.run(read_all)

    def run(self, work: Callable[[RowSource], Awaitable[T]]) -> T:
        """All that `work` reads is of one moment. An outage becomes a 503."""
        try:
            return asyncio.run(self._run(work))
        except psycopg.Error as error:
            if (problem := outage(error)) is None:
                raise
            raise problem from error

    async def _run(self, work: Callable[[RowSource], Awaitable[T]]) -> T:
        connection = await Connection.connect(self.url)
        try:
            await connection.set_autocommit(False)
            await connection.set_isolation_level(psycopg.IsolationLevel.REPEATABLE_READ)
            connection.must_begin = False
            result = await work(_Snapshot(connection, self.timeout_s))
            with Deadline(connection, self.timeout_s):
                await connection.rollback()  # or PgBouncer would drop its own connection with ours
            return result
        finally:
            await connection.close()
