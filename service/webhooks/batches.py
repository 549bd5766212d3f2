"""A process of its own posts deliveries. On the server's event loop, each would wait behind a round of moves."""

import asyncio
import contextvars
import itertools
import sys
import time
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from service.problems import Problem

FailureCause = Literal["status", "timeout", "address_refused", "dns", "tls", "connection"]

_START = "import sys; sys.path = sys.argv[1:]; from service.webhooks.posting import serve; serve()"


class Batch(Struct):
    """Posted in order, up to the first failure. Times are by `time.monotonic`, which processes share."""

    url: str
    listed_hosts: list[str]
    secrets: list[bytes]
    messages: list[tuple[str, Raw]]  # each `webhook-id`, and its body
    timeout_s: float
    start_by: float  # no post begins later
    for_s: float  # nor this long after the first


class Failure(Struct):
    """`detail` is tablelog's own sentence. It never holds anything that the receiver sent."""

    cause: FailureCause
    detail: str
    status: int | None = None


class Outcome(Struct):
    delivered: int
    failure: Failure | None = None


class PostingProcess:
    """It starts with the first batch, works on any number at once, and exits when its input closes."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._reader: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Outcome]] = {}

    async def post(self, batch: Batch) -> Outcome:
        process, number = await self._started(), next(self._numbers)
        assert process.stdin is not None
        outcome = self._waiting[number] = asyncio.Future[Outcome]()
        try:
            process.stdin.write(msgspec.json.encode((number, batch)) + b"\n")
            async with asyncio.timeout(batch.start_by - time.monotonic() + 2 * batch.timeout_s):
                return await outcome
        except TimeoutError:
            with suppress(ProcessLookupError):
                process.kill()
            raise _stopped() from None
        finally:
            del self._waiting[number]

    async def close(self) -> None:
        if self._process is not None and self._reader is not None:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._reader

    async def _started(self) -> asyncio.subprocess.Process:
        async with self._starting:
            if self._process is None:
                pipe = asyncio.subprocess.PIPE
                self._process = await asyncio.create_subprocess_exec(
                    sys.executable, "-c", _START, *sys.path, stdin=pipe, stdout=pipe
                )
                self._reader = asyncio.create_task(self._read(self._process), context=contextvars.Context())
            return self._process

    async def _read(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout is not None
        async for line in process.stdout:
            number, outcome = msgspec.json.decode(line, type=tuple[int, Outcome])
            if (waiting := self._waiting.get(number)) and not waiting.done():
                waiting.set_result(outcome)
        self._process = None
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_exception(_stopped())
        await process.wait()


def _stopped() -> Problem:
    return Problem(503, "overloaded", "The process that posts webhooks has stopped. Try again shortly.")
