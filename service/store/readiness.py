"""Whether moves can be taken: the database and its standby answer, and it has room and grants the append lock."""

import asyncio
import time
from contextlib import suppress

from psycopg.errors import InsufficientPrivilege

from service.observe.counters import Counters
from service.problems import Problem
from service.store.database import Database, rows

ROOM_TRUSTED_S = 5.0
STANDBY_WAIT_S = 2.0


class Readiness:
    """Anyone may ask, so callers that arrive together share one probe, and the one that writes is rationed."""

    def __init__(self, database: Database, counters: Counters) -> None:
        self._database, self._counters = database, counters
        self._probe: asyncio.Task[Problem | None] | None = None
        self._room_until_s = 0.0
        self._failed_commits = 0
        self.stopping = False

    async def problem(self) -> Problem | None:
        if self.stopping:
            return Problem(503, "shutting_down", "This server is stopping.")
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._check())
        return await asyncio.shield(self._probe)

    async def _check(self) -> Problem | None:
        try:
            await self._database.wait_for_standby(min(STANDBY_WAIT_S, self._database.timeout_s))
            async with self._database.connection() as connection:
                await rows(connection, "operations/writable")
                if time.monotonic() > self._room_until_s or self._failed_commits != self._counters.failed_commits:
                    self._room_until_s, self._failed_commits = 0.0, self._counters.failed_commits
                    with suppress(InsufficientPrivilege):  # a role that may make no temporary table
                        await rows(connection, "operations/room")
                    self._room_until_s = time.monotonic() + ROOM_TRUSTED_S
        except Problem as problem:
            return problem
        return None
