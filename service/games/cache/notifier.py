"""Tells open streams that their game has new events. It carries no data, so a slow reader holds none."""

import asyncio
import contextlib
from collections.abc import Iterator

from service.observe.counters import Counters
from service.problems import Problem
from service.store.database import Database

# Other servers' commits are found by polling, which needs no session and cannot die silently as LISTEN can.
POLL_S = 0.1


class StreamNotifier:
    def __init__(self, database: Database, counters: Counters, max_streams: int) -> None:
        self._database, self._counters, self._max_streams = database, counters, max_streams
        self._listeners: dict[str, set[asyncio.Event]] = {}
        self._poller: asyncio.Task[None] | None = None
        self.closed = False
        self.reading = asyncio.Semaphore(2)  # streams that wake together leave the pool to other requests

    def check_room(self) -> None:
        if self._counters.open_streams >= self._max_streams or self.closed:
            raise Problem(503, "too_many_streams", "This server can take no more streams just now.")

    @contextlib.contextmanager
    def watch(self, game_id: str) -> Iterator[asyncio.Event]:
        """A flag that is set after each commit to the game, and sometimes for nothing."""
        changed = asyncio.Event()
        self._listeners.setdefault(game_id, set()).add(changed)
        self._counters.open_streams += 1
        if self._poller is None:
            self._poller = asyncio.create_task(self._poll())
        try:
            yield changed
        finally:
            self._counters.open_streams -= 1
            self._listeners[game_id].remove(changed)
            if not self._listeners[game_id]:
                del self._listeners[game_id]

    def announce(self, game_id: str) -> None:
        for changed in self._listeners.get(game_id, ()):
            changed.set()

    def close(self) -> None:
        self.closed = True
        self._announce_all()

    def _announce_all(self) -> None:
        for game_id in self._listeners:
            self.announce(game_id)

    async def _poll(self) -> None:
        position = None
        try:
            while self._listeners and not self.closed:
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
        for game_id, latest in await self._database.rows("log/changed_games", {"after": position}):
            if game_id is None:
                self._announce_all()
            else:
                self.announce(game_id)
            position = max(position, latest)
        return position
