"""Group commit: commands that arrive together share one statement and one commit."""

import asyncio
import contextvars
import logging
import time

import psycopg

from service.observe.counters import Counters
from service.problems import Problem, as_problem, overloaded
from service.store.appends import APPEND, Append, payload
from service.store.connections import Connection, Deadline
from service.store.database import Database, needs_new_connections, outage
from service.store.standby import standby_unavailable

MAX_BATCH = 512
MAX_WAITING = 10_000

log = logging.getLogger(__name__)
Waiting = tuple[Append, asyncio.Future[bool]]


class Appender:
    """It has a connection of its own, so that no number of readers can hold up a move."""

    def __init__(self, database: Database, counters: Counters) -> None:
        self._database, self._counters = database, counters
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
            self._writer = loop.create_task(self._write_all(), context=contextvars.Context())  # it is no one request's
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
            conflicts = await self._commit([command for command, _ in batch])
        except Problem as problem:
            self._counters.failed_commits += 1
            for _, stored in batch:
                _fail(stored, as_problem(problem))
        except Exception as error:
            self._counters.failed_commits += 1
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
        connection = self._connection
        try:
            if connection is None or connection.has_hung_up():
                connection = None
                connection = await self._connect()
            started_s = time.perf_counter()
            with Deadline(connection, self._database.timeout_s):
                cursor = await connection.execute(APPEND, payload(commands))
        except psycopg.Error as error:
            if (problem := outage(error)) is None:
                raise
            log.warning("A commit failed: %s", error)
            if connection is None or needs_new_connections(connection, error):
                await self._disconnect()
                self._database.drop_connections()
            raise problem from error
        if connection.unconfirmed:
            connection.unconfirmed = False
            log.warning("A commit failed: the synchronous standby did not confirm it.")
            raise standby_unavailable()
        conflicts: list[str] = (await cursor.fetchall())[0][0]
        self._counters.commit_s.observe(time.perf_counter() - started_s)
        self._counters.batch_size.observe(len(commands))
        self._counters.conflicts += len(conflicts)
        return conflicts

    async def _connect(self) -> Connection:
        await self._disconnect()
        await self._database.reachable()
        self._connection = await Connection.connect(self._database.url)
        return self._connection

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()


def _fail(stored: asyncio.Future[bool], error: Exception) -> None:
    if not stored.done():
        stored.set_exception(error)
