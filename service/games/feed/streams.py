"""The feed live. A process reads and words each new event once, however many streams want it."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import AsyncGenerator, Iterable, Iterator

from service.access.authenticator import Authenticator
from service.games.cache.notifier import POLL_S, Flag, StreamNotifier
from service.games.feed.gaps import CursorLost
from service.games.feed.pages import NOW, Audience, Feed, audience_of
from service.games.feed.shapes import FeedEvent, FeedItem
from service.games.queries.streams import PAGE, RETRY_S, Bookmark
from service.observe.counters import Counters
from service.problems import Problem
from service.store.database import Database, Row

TAIL_PAGE = 500
MAX_HELD = 1_000  # for a slow reader; past that it reads the log for itself

log = logging.getLogger(__name__)


class _Reader:
    """While `behind` it must read the log. Otherwise `held` has every event since it last did, and perhaps earlier."""

    __slots__ = ("audience", "behind", "held", "woken")

    def __init__(self, audience: Audience) -> None:
        self.audience, self.behind, self.woken = audience, True, Flag()
        self.held: list[FeedEvent] = []

    def give(self, event: FeedEvent) -> None:
        self.held.append(event)
        self.woken.set()
        if len(self.held) > MAX_HELD:
            self.fall_behind()

    def fall_behind(self) -> None:
        self.behind, self.held = True, []
        self.woken.set()


class FeedStreams:
    def __init__(
        self,
        database: Database,
        feed: Feed,
        authenticator: Authenticator,
        notifier: StreamNotifier,
        counters: Counters,
        heartbeat_s: float,
    ) -> None:
        self._database, self._feed, self._authenticator = database, feed, authenticator
        self._notifier, self._counters, self._heartbeat_s = notifier, counters, heartbeat_s
        self._joining: set[_Reader] = set()
        self._readers: dict[str | None, dict[str | None, set[_Reader]]] = {}  # by app, then by player
        self._tail: asyncio.Task[None] | None = None

    async def follow(
        self, credential: str, after: str, *, with_changes: bool = False
    ) -> AsyncGenerator[list[FeedItem] | Bookmark]:
        """Pages of the events after that cursor; an empty one is a heartbeat.

        The first page comes at once, or its problem is raised. The stream ends when the server stops,
        or when the credential is revoked.
        """
        audience = audience_of(await self._authenticator.identify(credential, charge=False), with_changes=with_changes)
        self._notifier.check_room()
        started, from_now = False, after == NOW
        with self._reading(audience) as reader:
            while not self._notifier.closed:
                reader.woken.clear()
                try:
                    await self._authenticator.identify(credential, charge=False)
                    events, after = await self._next(reader, after)
                except CursorLost as lost:
                    after, started = lost.resume_after, True
                    reader.fall_behind()
                    yield Bookmark(after, rewound=True)
                    continue
                except Problem as problem:
                    if not started:
                        raise
                    if problem.status not in (429, 503):
                        return
                    reader.fall_behind()
                    yield []
                    await asyncio.sleep(RETRY_S)
                    continue
                if events or not started:
                    yield Bookmark(after) if from_now and not started else events
                    started = True
                if not reader.behind and not await reader.woken.wait(self._heartbeat_s):
                    yield []

    async def _next(self, reader: _Reader, after: str) -> tuple[list[FeedItem], str]:
        held, reader.held = reader.held, []
        if not reader.behind:
            events: list[FeedItem] = [event for event in held if int(event.cursor) > int(after)]
            return events, events[-1].cursor if events else after
        reader.behind = False
        async with self._notifier.reading:
            page = await self._feed.page(reader.audience, after, PAGE)
        events = page.in_order()
        reader.behind |= len(events) == PAGE
        return events, page.next

    @contextlib.contextmanager
    def _reading(self, audience: Audience) -> Iterator[_Reader]:
        reader = _Reader(audience)
        self._joining.add(reader)
        self._counters.open_streams += 1
        if self._tail is None:
            self._tail = asyncio.create_task(self._follow_log(), context=contextvars.Context())
        try:
            yield reader
        finally:
            self._counters.open_streams -= 1
            if reader in self._joining:
                self._joining.remove(reader)
            else:
                of_app = self._readers[audience.app]
                of_app[audience.player].remove(reader)
                if not of_app[audience.player]:
                    del of_app[audience.player]
                if not of_app:
                    del self._readers[audience.app]

    async def _follow_log(self) -> None:
        position = None
        try:
            while (self._readers or self._joining) and not self._notifier.closed:
                before = position
                try:
                    if position is None:
                        position = await self._feed.last_position()
                    self._admit()
                    position = await self._hand_out(position)
                except Problem:
                    pass  # the database is away; the position keeps our place
                except Exception:
                    log.exception("The feed's newest events could not be read.")
                    position = None
                    self._joining.update(self._every_reader())  # so each reads for itself, and only its own fails
                    self._readers.clear()
                if before is None or position is None or position - before < TAIL_PAGE:
                    await asyncio.sleep(POLL_S)
        finally:
            self._tail = None
            for reader in (*self._joining, *self._every_reader()):
                reader.woken.set()

    def _every_reader(self) -> list[_Reader]:
        return [reader for of_app in self._readers.values() for readers in of_app.values() for reader in readers]

    def _of(self, app: str | None, player: str | None) -> Iterable[_Reader]:
        return self._readers.get(app, {}).get(player, ())

    def _admit(self) -> None:
        """Between two reads of the tail. A newcomer then reads the log once more, so nothing falls in between."""
        for reader in self._joining:
            self._readers.setdefault(reader.audience.app, {}).setdefault(reader.audience.player, set()).add(reader)
            reader.fall_behind()
        self._joining.clear()

    async def _hand_out(self, after: int) -> int:
        by_app = self._readers
        watched = {
            "all": None in by_app,
            "apps": [app for app in by_app if app],
            "players_apps": [app for app, of_app in by_app.items() if any(of_app)],
        }
        new = await self._database.rows("feed/tail", watched | {"after": after, "limit": TAIL_PAGE})
        wanted: dict[int, list[_Reader]] = {}
        of_whole_app: dict[str, list[_Reader]] = {}
        keys: list[Row] = []
        for position, app, is_change, key, players in new:
            if app is None:  # a gap, which each reader must hold against its own cursor
                for reader in self._every_reader():
                    reader.fall_behind()
                continue
            if (readers := of_whole_app.get(app)) is None:
                readers = of_whole_app[app] = [*self._of(None, None), *self._of(app, None)]
            if players:
                readers = [*readers, *(each for player in set(players) for each in self._of(app, player))]
            if is_change:  # they are few, so each reader that wants them reads the log for itself
                for reader in readers:
                    if reader.audience.with_changes:
                        reader.fall_behind()
            elif readers:
                wanted[position] = readers
                keys.append((position, key))
        for event in await self._feed.events_by_key(keys):
            for reader in wanted[int(event.cursor)]:
                reader.give(event)
        return int(new[-1][0]) if new else after
