"""Reading the database from a task in a worker process, so that a long log never passes through the server."""

import asyncio
from collections.abc import Mapping
from typing import Any

import psycopg
from msgspec import Struct

from service.store.database import CONNECTION_OPTIONS, Database, Row, outage, rows
from service.store.sockets import sever_after


class Reader(Struct, frozen=True):
    url: str
    timeout_s: float

    @classmethod
    def of(cls, database: Database) -> "Reader":
        return cls(database.url, database.timeout_s)

    def read(self, parameters: Mapping[str, Any], *queries: str) -> list[list[Row]]:
        """The rows of each file `sql/<query>.sql`, all as of one moment. An outage becomes a 503."""
        try:
            return asyncio.run(self._read(parameters, queries))
        except psycopg.Error as error:
            if (problem := outage(error)) is None:
                raise
            raise problem from error

    async def _read(self, parameters: Mapping[str, Any], queries: tuple[str, ...]) -> list[list[Row]]:
        async with await psycopg.AsyncConnection.connect(self.url, **CONNECTION_OPTIONS) as connection:
            sever_after(connection, self.timeout_s)
            await connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            return [await rows(connection, query, parameters) for query in queries]
