"""No write is acknowledged before the synchronous standby has it.

A commit whose wait for the standby is cancelled, or cut off by a crash, stays on the primary, and is seen there.
So finding a write proves nothing. Only a later commit that the standby confirms does, as it has the log in order.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from service.problems import Problem, as_problem, unavailable

# True while the last thing that this request did in the database needs no confirming, such as a confirmed commit.
confirmed: ContextVar[bool] = ContextVar("confirmed", default=False)


def standby_unavailable() -> Problem:
    return Problem(
        503,
        "standby_unavailable",
        "The database's synchronous standby did not answer. A change may be seen already, but a failover would "
        "lose it: send it again with the same Idempotency-Key.",
    )


class SharedWait:
    """One wait at a time, so that a standby that is away costs the pool one connection."""

    def __init__(self, wait: Callable[[], Awaitable[object]]) -> None:
        self._wait = wait
        self._turn = asyncio.Lock()
        self._begun = self._succeeded = self._failures = 0
        self._problem = unavailable()

    async def __call__(self) -> None:
        """Success counts only from a wait that began after this call. Any failure counts: a failover may follow it."""
        begun, failures = self._begun, self._failures
        async with self._turn:
            if self._failures != failures:
                raise as_problem(self._problem)
            if self._succeeded <= begun:
                self._begun += 1
                try:
                    await self._wait()
                except Problem as problem:
                    # Not "nothing was changed", which is true only of the wait itself.
                    self._problem = problem if problem.code == "standby_unavailable" else unavailable()
                    self._failures += 1
                    raise as_problem(self._problem) from problem
                self._succeeded = self._begun
