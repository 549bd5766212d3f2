"""Standings for a room full of phones: those who ask alike share one query, and one rendering of its answer."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import msgspec
from cachetools import LRUCache
from msgspec import Struct

from projections.standings import League
from service.problems import overloaded
from service.store.database import Database

T = TypeVar("T")
_Key = tuple[str | None, bytes]

MAX_CACHED = 256
KEEP_S = 60.0  # an answer holds names, and another server's erasure does not reach this one's memory


class _CachedAnswer(Struct):
    answer: Any
    position: int  # nothing of the app's had changed by then


class StandingsQueue:
    def __init__(
        self, database: Database, max_waiting: int, work: Callable[[League, partial[Any]], Awaitable[Any]]
    ) -> None:
        self._database, self._max_waiting, self._work = database, max_waiting, work
        self._turns: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()
        self._next: dict[_Key, asyncio.Task[Any]] = {}
        self._cache: LRUCache[_Key, _CachedAnswer] = LRUCache(MAX_CACHED)

    async def rendered(self, league: League, render: partial[T], *, keep: bool = False) -> T:
        """Always fresh. `render` is given the `Standings` in the worker, since its work grows with the players.

        With `keep`, the same answer is given until a game or a player of the app changes, for one small query.
        """
        app = league.games.app
        key = app, msgspec.msgpack.encode((league, render.func.__qualname__, render.keywords))
        if key not in self._next:
            if sum(waiting == app for waiting, _ in self._next) >= self._max_waiting:
                raise overloaded("of this app's standings")
            self._next[key] = asyncio.create_task(self._in_turn(key, league, render, keep))
        answer: T = await asyncio.shield(self._next[key])
        return answer

    def forget(self) -> None:
        self._cache.clear()

    async def _in_turn(self, key: _Key, league: League, render: partial[Any], keep: bool) -> Any:
        turn = self._turns.setdefault(league.games.app, asyncio.Lock())
        async with turn:
            del self._next[key]  # whoever asks from now on may have made a change that this one misses
            if not keep:
                return await self._work(league, render)
            cached = self._cache.get(key)
            since = {"app": league.games.app, "after": cached.position if cached else None}
            [(position, changed)] = await self._database.rows("standings/has_changed", since)
            if cached is None or changed or position < cached.position:
                cached = _CachedAnswer(await self._work(league, render), position)
                if key not in self._cache:
                    asyncio.get_running_loop().call_later(KEEP_S, self._cache.pop, key, None)
                self._cache[key] = cached
            cached.position = position
            return cached.answer
