"""A process that runs jobs for the server, one at a time. It starts when needed, and ends when idle or orphaned."""

import asyncio
import gc
import logging.config
import os
import pickle
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

import psycopg

from projections.lake.caps import BadSql, PastCap
from projections.lake.folder import LakeUnavailable
from projections.stats.question import BadQuestion
from service.observe.logs import log_config
from service.problems import overloaded

T = TypeVar("T")

IDLE_S = 300.0
_NICENESS = 5  # where cores are short, moves come first
_LENGTH_BYTES = 8
_START = "import sys; sys.path[:] = sys.argv[1:]; from service.analytics.child import main; main()"


class ChildDied(Exception):
    pass


class Child:
    def __init__(self, jobs: str, max_waiting: int, idle_s: float = IDLE_S) -> None:
        self._jobs, self._max_waiting, self._idle_s = jobs, max_waiting, idle_s
        self._turn = asyncio.Lock()
        self._callers = 0
        self._process: asyncio.subprocess.Process | None = None
        self._idle: asyncio.TimerHandle | None = None

    async def run(self, job: Callable[..., T], *arguments: Any, timeout_s: float | None = None) -> T:
        """Raises what the job raises. Past `timeout_s` of its own, the process is killed and TimeoutError raised."""
        if self._callers > self._max_waiting:
            raise overloaded(self._jobs)
        self._callers += 1
        try:
            async with self._turn:
                failed, outcome = await self._exchange(pickle.dumps((job, arguments)), timeout_s)
        finally:
            self._callers -= 1
        if failed:
            raise outcome
        result: T = outcome
        return result

    @property
    def is_running(self) -> bool:
        return self._process is not None

    async def close(self) -> None:
        if process := self._kill():
            await process.wait()

    async def _exchange(self, request: bytes, timeout_s: float | None) -> Any:
        if self._idle is not None:
            self._idle.cancel()
        if self._process is None or self._process.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            # In a session of its own, so that Ctrl-C reaches only the server, which ends it in good order.
            self._process = await asyncio.create_subprocess_exec(
                sys.executable, "-c", _START, *sys.path, stdin=pipe, stdout=pipe, start_new_session=True
            )
        sink, source = self._process.stdin, self._process.stdout
        assert sink is not None and source is not None  # noqa: PT018
        try:
            async with asyncio.timeout(timeout_s):
                sink.write(_framed(request))
                await sink.drain()
                reply = await source.readexactly(int.from_bytes(await source.readexactly(_LENGTH_BYTES), "big"))
        except BaseException as error:
            self._kill()  # its answer would otherwise be read as the next job's
            if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                raise ChildDied from None
            raise
        self._idle = asyncio.get_running_loop().call_later(self._idle_s, self._kill)
        return pickle.loads(reply)

    def _kill(self) -> asyncio.subprocess.Process | None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
        return process


def _framed(message: bytes) -> bytes:
    return len(message).to_bytes(_LENGTH_BYTES, "big") + message


def main() -> None:
    os.nice(_NICENESS)
    gc.set_threshold(50_000)
    logging.config.dictConfig(log_config("warning"))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed can pass for a reply
    requests: queue.Queue[bytes] = queue.Queue(1)
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    while True:
        replies.write(_framed(pickle.dumps(_outcome(requests.get()))))
        replies.flush()


def _listen(source: BinaryIO, requests: queue.Queue[bytes]) -> None:
    while length := source.read(_LENGTH_BYTES):
        requests.put(source.read(int.from_bytes(length, "big")))
    os._exit(0)  # the server is gone; every job is safe to stop at any point


def _outcome(request: bytes) -> tuple[bool, Any]:
    try:
        job, arguments = pickle.loads(request)
        return False, job(*arguments)
    except (PastCap, LakeUnavailable, BadQuestion, BadSql) as error:
        return True, error
    except psycopg.OperationalError:
        return True, LakeUnavailable("The database did not answer.")
    except OSError as error:
        return True, LakeUnavailable(f"The lake's folder cannot be used: {error.strerror}.")
    except Exception as error:
        duckdb = sys.modules.get("duckdb")  # it is loaded only by the jobs that need it
        if duckdb is not None and isinstance(error, duckdb.IOException):
            return True, LakeUnavailable("The lake's files could not be read or written. Its disk may be full.")
        logging.getLogger(__name__).exception("A job failed.")
        return True, RuntimeError("A job failed. The log has the cause.")
