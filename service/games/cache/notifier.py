"""Tells open streams that their game has new events."""

import asyncio
import contextlib
from collections.abc import Hashable, Iterator
from typing import Any

from service.observe.counters import Counters
from service.problems import Problem
from service.store.database import Database

# Other servers' commits are found by polling, which needs no session and cannot die silently as LISTEN can.
POLL_S = 0.1


class Flag:
    """An `asyncio.Event` for one waiter, with a timeout that is cheaper than `asyncio.timeout`."""

    __slots__ = ("_waiter", "is_set")

    def __init__(self) -> None:
        self.is_set = False
        self._waiter: asyncio.Future[None] | None = None

    def set(self) -> None:
        self.is_set = True
        self._wake()

    def clear(self) -> None:
        self.is_set = False

    async def wait(self, timeout_s: float) -> bool:
        if not self.is_set:
            loop = asyncio.get_running_loop()
            self._waiter, timer = loop.create_future(), loop.call_later(timeout_s, self._wake)
            try:
                await self._waiter
            finally:
                timer.cancel()
        return self.is_set

    def _wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)


class Watched:
    """A game that has open streams. They may share what they read until its next commit, which replaces `shared`."""

    def __init__(self) -> None:
        self.flags: set[Flag] = set()
        self.shared: dict[Hashable, Any] = {}
        self.version = 0  # the last that was announced

    def announce(self, version: int = 0) -> None:
        self.shared, self.version = {}, version
        for flag in self.flags:
            flag.set()


class StreamNotifier:
    def __init__(self, database: Database, counters: Counters, max_streams: int) -> None:
        self._database, self._counters, self._max_streams = database, counters, max_streams
        self._watched: dict[str, Watched] = {}
        self._poller: asyncio.Task[None] | None = None
        self.closed = False
        self.reading = asyncio.Semaphore(2)  # streams that wake together leave the pool to other requests

    def check_room(self) -> None:
        if self._counters.open_streams >= self._max_streams or self.closed:
            raise Problem(503, "too_many_streams", "This server can take no more streams just now.")

    @contextlib.contextmanager
    def watch(self, game_id: str) -> Iterator[tuple[Watched, Flag]]:
        """The flag is set after each commit to the game, and sometimes for nothing."""
        watched, changed = self._watched.setdefault(game_id, Watched()), Flag()
        watched.flags.add(changed)
        self._counters.open_streams += 1
        if self._poller is None:
            self._poller = asyncio.create_task(self._poll())
        try:
            yield watched, changed
        finally:
            self._counters.open_streams -= 1
            watched.flags.remove(changed)
            if not watched.flags:
                del self._watched[game_id]

    def announce(self, game_id: str, version: int) -> None:
        """A commit of this process, and one that polling finds, are announced once between them."""
        watched = self._watched.get(game_id)
        if watched is not None and watched.version != version:
            watched.announce(version)

    def close(self) -> None:
        self.closed = True
        self._announce_all()

    def _announce_all(self) -> None:
        for watched in self._watched.values():
            watched.announce()

    async def _poll(self) -> None:
        position = None
        try:
            while self._watched and not self.closed:
                with contextlib.suppress(Problem):  # the database is away; the position keeps our place
                    position = await self._announce_since(position)
                await asyncio.sleep(POLL_S)
        finally:
            self._poller = None

    async def _announce_since(self, position: int | None) -> int:
        if position is None:
            [(position,)] = await self._database.rows("log/last_position")
            self._announce_all()  # for what was committed before we knew where to start
            return int(position or 0)
        for game_id, version, latest in await self._database.rows("feed/changed_games", {"after": position}):
            if game_id is None:
                self._announce_all()
            else:
                self.announce(game_id, version)
            position = max(position, latest)
        return position
