"""A semaphore at which apps take turns."""

import asyncio
from collections import Counter, deque

from service.problems import overloaded

MAX_FULL_QUEUES = 8  # this many apps' full queues bound the whole


class FairQueue:
    """No app gets the last of several slots, so another app's first task starts at once.

    `work` names what waits, for a refusal. `max_waiting` is for each app.
    """

    def __init__(
        self, work: str, slots: int, max_waiting: int, max_wait_s: float | None = None, *, reserve_last: bool = True
    ) -> None:
        self._work, self._max_waiting, self._max_wait_s = work, max_waiting, max_wait_s
        self._slots, self._slots_per_app = slots, max(slots - reserve_last, 1)
        self._running: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}  # in the order of their turns

    async def enter(self, app: str) -> None:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(app, deque()).append(turn)
        self._admit()
        if turn.done():
            return
        try:
            if len(self._waiting[app]) > self._max_waiting:
                raise overloaded(f"of this app's {self._work}")
            if sum(map(len, self._waiting.values())) <= MAX_FULL_QUEUES * self._max_waiting:
                await asyncio.wait([turn], timeout=self._max_wait_s)
            if not turn.done():
                raise overloaded(self._work)
        except BaseException:
            if turn.done():
                self.leave(app)
            else:
                self._waiting[app].remove(turn)
                if not self._waiting[app]:
                    del self._waiting[app]
            raise

    def leave(self, app: str) -> None:
        self._running -= Counter([app])
        if app in self._waiting:
            self._waiting[app] = self._waiting.pop(app)  # those who waited meanwhile go first
        self._admit()

    def _admit(self) -> None:
        while self._running.total() < self._slots:
            ready = [app for app in self._waiting if self._running[app] < self._slots_per_app]
            if not ready:
                return
            app = min(ready, key=self._running.__getitem__)
            turns = self._waiting.pop(app)
            turns.popleft().set_result(None)
            self._running[app] += 1
            if turns:
                self._waiting[app] = turns
