"""Following a game live. Events are read from the log, so only after their commit, with no gap and no repeat."""

import asyncio
from collections.abc import AsyncGenerator, Hashable
from typing import Any

import msgspec
from msgspec import Struct

from service.access.authenticator import Authenticator
from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.cache.notifier import StreamNotifier
from service.games.game import Access
from service.games.queries.events import EventsLost, read_page
from service.problems import Problem
from service.store.database import Database

PAGE = 100  # all that a stream holds in memory while its reader is slow
RETRY_S = 1.0


class Bookmark(Struct, frozen=True):
    """Where a stream is, told without an event. `rewound` says that what it sent after that point is lost."""

    after: str
    rewound: bool = False


class EncodedEvent(Struct, frozen=True, gc=False):
    version: int
    json: bytes


class _Place(Struct, frozen=True, gc=False):
    """The last event that a reader has."""

    game_id: str
    version: int
    hash: str | None = None


class _Page(Struct, frozen=True):
    events: list[EncodedEvent]
    end: _Place
    is_last: bool
    access: Access


class _SharedRead(Struct):
    done: asyncio.Event
    page: _Page | None = None  # stays so if the read fails


class EventStreams:
    def __init__(
        self,
        database: Database,
        games: GameCache,
        authenticator: Authenticator,
        notifier: StreamNotifier,
        heartbeat_s: float,
    ) -> None:
        self._database, self._games, self._authenticator = database, games, authenticator
        self._notifier, self._heartbeat_s = notifier, heartbeat_s

    async def follow(
        self, credential: str, game_id: str, after: int, seat: int | None = None
    ) -> AsyncGenerator[list[EncodedEvent] | Bookmark]:
        """Pages of the events after that version; an empty one is a heartbeat.

        The first page comes at once, or its problem is raised. The stream ends when the server stops,
        or when the credential no longer gives access. If events that it sent are lost, it begins again.
        """
        notifier = self._notifier
        notifier.check_room()
        started, caught_up, caller, at = False, False, None, _Place(game_id, after)
        with notifier.watch(game_id) as (watched, changed):
            while not notifier.closed:
                changed.clear()
                try:
                    if caller is None or caller.is_revocable:  # any other is held against the game's own tokens
                        async with notifier.reading:
                            caller = await self._authenticator.identify(credential, game_id, charge=False)
                    if after and not started:
                        at = await self._with_hash(at)
                    if caught_up and len(watched.flags) > 1:
                        page = await self._read_together(watched.shared, caller, at, seat)
                    else:
                        page = await self._read(caller, at, seat)
                except EventsLost:
                    at, started, caught_up = _Place(game_id, 0), True, False
                    yield Bookmark("0", rewound=True)
                    continue
                except Problem as problem:
                    if not started:
                        raise
                    if problem.status not in (429, 503):
                        return
                    yield []
                    await asyncio.sleep(RETRY_S)
                    continue
                if page.events or not started:
                    yield page.events
                started, at, caught_up = True, page.end, page.is_last
                while caught_up and not await changed.wait(self._heartbeat_s):
                    yield []
                    if caller.is_revocable:
                        break  # to check it again

    async def _with_hash(self, at: _Place) -> _Place:
        wanted = {"game": at.game_id, "version": at.version, "to": at.version}
        found = await self._database.grouped.rows("log/since", wanted)
        return _Place(at.game_id, at.version, found[0][0].hex()) if found else at

    async def _read_together(self, shared: dict[Hashable, Any], caller: Caller, at: _Place, seat: int | None) -> _Page:
        """One stream reads for all that see the same. A look from a seat is logged, so each actor makes its own."""
        key = at, caller.seat, None if seat is None else (seat, caller.actor)
        read: _SharedRead | None = shared.get(key)
        if read is None:
            read = shared[key] = _SharedRead(asyncio.Event())
            try:
                read.page = await self._read(caller, at, seat)
                return read.page
            finally:
                if read.page is None:
                    del shared[key]
                read.done.set()
        await read.done.wait()
        if read.page is not None and read.page.access.admits(caller):
            return read.page
        return await self._read(caller, at, seat)  # for a refusal of its own

    async def _read(self, caller: Caller, at: _Place, seat: int | None) -> _Page:
        async with self._notifier.reading:
            page, access = await read_page(
                self._database, self._games, caller, at.game_id, at.version, PAGE, seat, at.hash
            )
        events = [EncodedEvent(event.version, msgspec.json.encode(event)) for event in page.events]
        end = _Place(at.game_id, page.events[-1].version, page.events[-1].hash) if events else at
        return _Page(events, end, page.next is None, access)
