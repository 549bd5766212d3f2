import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from service.problems import overloaded

MAX_AT_ONCE = 2
MAX_WAITING = 32


class WorkerPool:
    """Admits the jobs that read a whole game or file, so that they cannot crowd out moves or fill memory."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(MAX_AT_ONCE)
        self._jobs = 0

    @asynccontextmanager
    async def acquire(self) -> AsyncIterator[None]:
        if self._jobs >= MAX_AT_ONCE + MAX_WAITING:
            raise overloaded("audits, imports and exports")
        self._jobs += 1
        try:
            async with self._places:
                yield
        finally:
            self._jobs -= 1
