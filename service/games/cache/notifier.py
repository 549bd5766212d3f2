"""Tells open streams that their game has new events. It carries no data, so a slow reader holds none."""

import asyncio
import contextlib
from collections.abc import Iterator

from service.problems import Problem
from service.store.database import Database

# Other servers' commits are found by polling, which needs no session and cannot die silently as LISTEN can.
POLL_S = 0.1


class StreamNotifier:
    def __init__(self, database: Database, max_streams: int) -> None:
        self._database, self._max_streams = database, max_streams
        self._bells: dict[str, set[asyncio.Event]] = {}
        self._poller: asyncio.Task[None] | None = None
        self.streams = 0
        self.closed = False
        self.reading = asyncio.Semaphore(2)  # streams that wake together leave the pool to other requests

    def check_room(self) -> None:
        if self.streams >= self._max_streams or self.closed:
            raise Problem(503, "too_many_streams", "This server can take no more streams just now.")

    @contextlib.contextmanager
    def watch(self, game_id: str) -> Iterator[asyncio.Event]:
        """A bell that is set after each commit to the game, and sometimes for nothing."""
        bell = asyncio.Event()
        self._bells.setdefault(game_id, set()).add(bell)
        self.streams += 1
        if self._poller is None:
            self._poller = asyncio.create_task(self._poll())
        try:
            yield bell
        finally:
            self.streams -= 1
            self._bells[game_id].remove(bell)
            if not self._bells[game_id]:
                del self._bells[game_id]

    def announce(self, game_id: str) -> None:
        for bell in self._bells.get(game_id, ()):
            bell.set()

    def close(self) -> None:
        self.closed = True
        self._announce_all()

    def _announce_all(self) -> None:
        for game_id in self._bells:
            self.announce(game_id)

    async def _poll(self) -> None:
        position = None
        try:
            while self._bells and not self.closed:
                with contextlib.suppress(Problem):  # the database is away; the position keeps our place
                    position = await self._look(position)
                await asyncio.sleep(POLL_S)
        finally:
            self._poller = None

    async def _look(self, position: int | None) -> int:
        if position is None:
            [(position,)] = await self._database.rows("log/last_position")
            self._announce_all()  # for what was committed before we knew where to start
            return int(position or 0)
        for game_id, latest in await self._database.rows("log/changed_games", {"after": position}):
            self.announce(game_id)
            position = max(position, latest)
        return position
