"""Keeps this server's lake up with the log."""

import asyncio
import logging
from contextlib import suppress

from msgspec import Struct

from projections.lake.folder import Folder, LakeUnavailable
from projections.lake.tables import lake_format
from service.analytics import jobs
from service.problems import Problem
from service.store.database import Database
from service.workers.lane import Lane

_PURGE_RETRY_S = 0.2

log = logging.getLogger(__name__)


class Lag(Struct):
    games: int  # that have changed since the lake last caught up, counted up to 100,000
    seconds: float  # since it last caught up; 0 while no game waits
    built: bool
    superseded_rows: bool  # some wait to be purged


class Follower:
    def __init__(self, database: Database, lane: Lane, folder: Folder, interval_s: float) -> None:
        self._database, self._lane, self._folder, self._interval_s = database, lane, folder, interval_s
        self._wake = asyncio.Event()
        # Callers wait for the next pass to begin, as one that is under way may have missed their commit.
        self._waiting: list[tuple[asyncio.Future[bool], bool]] = []
        self._clean = folder.current() is None and not folder.shared  # a killed server may have left files to sweep

    async def lag(self) -> Lag:
        lake = {"lake": self._folder.current(), "url": self._folder.url, "format": lake_format()}
        [(games, tombstones, age_s)] = await self._database.rows("lake/lag", lake)
        return Lag(games, (age_s or 0.0) if games else 0.0, age_s is not None, tombstones)

    async def caught_up(self, *, purge: bool = False) -> bool:
        """Wait until all that is committed now is in the lake. True if its files hold no superseded row."""
        waiter = (asyncio.get_running_loop().create_future(), purge)
        self._waiting.append(waiter)
        self._wake.set()
        try:
            clean: bool = await waiter[0]
            return clean
        finally:
            with suppress(ValueError):
                self._waiting.remove(waiter)

    async def purged(self, timeout_s: float) -> bool:
        """Wait until the lake has caught up and superseded rows have left its files. False if that is not yet so."""
        if not self._folder.shared and not self._folder.path.exists():
            return True
        with suppress(TimeoutError, LakeUnavailable, Problem):
            async with asyncio.timeout(timeout_s):
                while not await self.caught_up(purge=True):  # noqa: ASYNC110 (another process's query holds a file)
                    await asyncio.sleep(_PURGE_RETRY_S)
                shared = self._folder.shared
                versioned: bool = await self._lane.run("", jobs.keeps_old_versions, shared.url) if shared else False
                if versioned:
                    log.warning("The lake's bucket is versioned, so erased rows live on in its old versions.")
                    return False
                return True
        return False

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), self._interval_s)
            self._wake.clear()
            await self._pass()

    async def _pass(self) -> None:
        waiting, self._waiting = self._waiting, []
        try:
            if waiting or not self._clean or (lag := await self.lag()).games or lag.superseded_rows:
                self._clean = False
                purge = any(wanted for _, wanted in waiting)
                self._clean = await self._lane.run("", jobs.catch_up, self._database.url, self._folder, purge)
        except Exception as error:
            expected = isinstance(error, LakeUnavailable | Problem)
            log.warning("The lake could not catch up: %r", error, exc_info=not expected)
            cause = str(error) if isinstance(error, LakeUnavailable) else "The server's log has the cause."
            for future, _ in waiting:
                if not future.done():
                    future.set_exception(LakeUnavailable(f"The lake could not catch up. {cause}"))
        else:
            for future, _ in waiting:
                if not future.done():
                    future.set_result(self._clean)
