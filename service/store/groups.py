"""Group reads: requests that need the same query at the same moment share one statement."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from service.problems import Problem, as_problem
from service.store.connections import Row

MAX_GROUP = 64
GATHER_S = 0.02  # the longest that a group waits for the one before it, so that a stuck query holds up no other

Asked = tuple[Mapping[str, Any], asyncio.Future[list[Row]]]


class QueryGroups:
    """A group is what is asked in one turn of the event loop, or while the last group runs. So it grows with the load.

    Its query starts after all its members have asked, so each sees whatever was committed before it asked.
    """

    def __init__(self, run: Callable[[str, Mapping[str, Any]], Awaitable[list[Row]]]) -> None:
        self._run = run
        self._gathering: dict[str, list[Asked]] = {}
        self._latest: dict[str, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def rows(self, query: str, parameters: Mapping[str, Any]) -> asyncio.Future[list[Row]]:
        """The query gets each parameter as an array, and starts each row with the number of its asker, from 1."""
        loop = asyncio.get_running_loop()
        group = self._gathering.get(query)
        if group is None or len(group) == MAX_GROUP:
            group = self._gathering[query] = []
            gathering = self._gather(query, group, self._latest.get(query))
            task = self._latest[query] = loop.create_task(gathering, context=contextvars.Context())  # no one request's
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        found: asyncio.Future[list[Row]] = loop.create_future()
        group.append((parameters, found))
        return found

    async def _gather(self, query: str, group: list[Asked], before: asyncio.Task[None] | None) -> None:
        if before is not None and not before.done() and len(group) < MAX_GROUP:
            await asyncio.wait([before], timeout=GATHER_S)
        if self._gathering.get(query) is group:
            del self._gathering[query]
        await self._answer(query, group)

    async def _answer(self, query: str, group: list[Asked]) -> None:
        shares: list[list[Row]] = [[] for _ in group]
        try:
            for row in await self._run(query, {name: [each[name] for each, _ in group] for name in group[0][0]}):
                shares[row[0] - 1].append(row[1:])
        except Exception as error:
            for asked in group:
                if len(group) > 1 and not isinstance(error, Problem):
                    await self._answer(query, [asked])  # one bad value must not fail its neighbours
                elif not asked[1].done():
                    asked[1].set_exception(as_problem(error) if isinstance(error, Problem) else error)
        else:
            for (_, found), share in zip(group, shares, strict=True):
                if not found.done():
                    found.set_result(share)
