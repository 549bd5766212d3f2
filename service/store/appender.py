"""Group commit: commands that arrive together share one statement and one commit."""

import asyncio
import logging

import psycopg

from service.problems import overloaded, unavailable
from service.store.appends import APPEND, Append, payload
from service.store.database import CONNECTION_OPTIONS, Connection

MAX_BATCH = 512
MAX_WAITING = 10_000
COMMIT_TIMEOUT_S = 15.0

log = logging.getLogger(__name__)
Waiting = tuple[Append, asyncio.Future[bool]]


class Appender:
    """It has a connection of its own, so that no number of readers can hold up a move."""

    def __init__(self, database_url: str) -> None:
        self._url = database_url
        self._connection: Connection | None = None
        self._waiting: list[Waiting] = []
        self._writer: asyncio.Task[None] | None = None

    def append(self, command: Append) -> asyncio.Future[bool]:
        """True once it is durable; False if another writer or its idempotency key got there first.

        The caller has at most one command in flight for each game.
        """
        if len(self._waiting) >= MAX_WAITING:
            raise overloaded("commands")
        loop = asyncio.get_running_loop()
        stored: asyncio.Future[bool] = loop.create_future()
        self._waiting.append((command, stored))
        if self._writer is None:
            self._writer = loop.create_task(self._write_all())
        return stored

    async def close(self) -> None:
        if self._writer is not None:
            await self._writer
        await self._disconnect()

    async def _write_all(self) -> None:
        try:
            while self._waiting:
                batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
                await self._write(batch)
        finally:
            self._writer = None

    async def _write(self, batch: list[Waiting]) -> None:
        try:
            async with asyncio.timeout(COMMIT_TIMEOUT_S):
                conflicts = await self._commit([command for command, _ in batch])
        except (psycopg.OperationalError, TimeoutError) as error:
            log.warning("A commit failed: %s", type(error).__name__)
            await self._disconnect()
            for _, stored in batch:
                _fail(stored, unavailable())
        except Exception as error:
            if len(batch) == 1:
                _fail(batch[0][1], error)
                return
            for alone in batch:  # one bad value must not fail its neighbours
                await self._write([alone])
        else:
            for command, stored in batch:
                if not stored.done():
                    stored.set_result(command.game not in conflicts)

    async def _commit(self, commands: list[Append]) -> list[str]:
        if self._connection is None:
            self._connection = await psycopg.AsyncConnection.connect(self._url, **CONNECTION_OPTIONS)
        cursor = await self._connection.execute(APPEND, payload(commands))
        conflicts: list[str] = (await cursor.fetchall())[0][0]
        return conflicts

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()


def _fail(stored: asyncio.Future[bool], error: Exception) -> None:
    if not stored.done():
        stored.set_exception(error)
