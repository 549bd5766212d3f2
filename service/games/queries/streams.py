"""Following a game live. Events are read from the log, so only after their commit, with no gap and no repeat."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from msgspec import Struct

from service.access.authenticator import Authenticator
from service.games.cache.games import GameCache
from service.games.cache.notifier import StreamNotifier
from service.games.queries.events import EventsLost, EventView, read_events
from service.problems import Problem
from service.store.database import Database

PAGE = 100  # all that a stream holds in memory while its reader is slow
RETRY_S = 1.0


class Bookmark(Struct, frozen=True):
    """Where a stream is, told without an event. `rewound` says that what it sent after that point is lost."""

    after: str
    rewound: bool = False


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
    ) -> AsyncGenerator[list[EventView] | Bookmark]:
        """Pages of the events after that version; an empty one is a heartbeat.

        The first page comes at once, or its problem is raised. The stream ends when the server stops,
        or when the credential no longer gives access. If events that it sent are lost, it begins again.
        """
        notifier = self._notifier
        notifier.check_room()
        started, after_hash = False, None
        with notifier.watch(game_id) as changed:
            while not notifier.closed:
                changed.clear()
                try:
                    async with notifier.reading:
                        caller = await self._authenticator.identify(credential, game_id, charge=False)
                        if after and not started:
                            wanted = {"game": game_id, "version": after, "to": after}
                            for stored, _ in await self._database.grouped.rows("log/since", wanted):
                                after_hash = stored.hex()
                        page = await read_events(
                            self._database,
                            self._games,
                            caller,
                            game_id,
                            after=after,
                            limit=PAGE,
                            seat=seat,
                            after_hash=after_hash,
                        )
                except EventsLost:
                    after, after_hash, started = 0, None, True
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
                    started = True
                    after += len(page.events)
                    after_hash = page.events[-1].hash if page.events else after_hash
                while page.next is None and not await is_set_within(changed, self._heartbeat_s):
                    yield []
                    if caller.is_revocable:
                        break  # to check it again


async def is_set_within(flag: asyncio.Event, timeout_s: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await flag.wait()
    return flag.is_set()
