"""One worker process: the handle that its parent holds, and the loop that runs inside it."""

import asyncio
import logging.config
import os
import pickle
import queue
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import nullcontext
from typing import Any, BinaryIO

from projections.lake.memory import memory_limit
from projections.tasks import pickle_outcome
from service.observe.logs import log_config

_LENGTH_BYTES = 8
_MB_PER_CORE = 64  # numerical libraries reserve stacks and buffers for each core, which count against a memory cap
# Ctrl-C is for the parent, which first answers what it has begun. The lane's name is there to be seen in `ps`.
_START = (
    "import gc, os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); gc.set_threshold(100_000); "
    "lane, niceness, channel, *sys.path = sys.argv[1:]; os.nice(int(niceness)); "
    "from service.workers.process import serve; serve(int(channel))"
)

log = logging.getLogger(__name__)


class WorkerProcess:
    """Runs one task at a time. It starts with the first, and stops after `idle_s` with none.

    It is a new interpreter, since a fork would inherit the server's sockets and threads.
    """

    def __init__(self, lane: str, niceness: int, idle_s: float) -> None:
        self._command = [sys.executable, "-c", _START, f"lane={lane}", str(niceness)]
        self._idle_s = idle_s
        self._turn = asyncio.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._exits: set[asyncio.Future[int]] = set()
        self.is_closed = False

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def exchange(self, request: bytes, timeout_s: float | None) -> tuple[bool, Any]:
        """Whether the task failed, and its exception or result.

        Raises EOFError or OSError if the process dies, and TimeoutError after killing it.
        """
        async with self._turn:
            if self._idle is not None:
                self._idle.cancel()
            try:
                if not self.is_running:
                    await self._start()
                async with asyncio.timeout(timeout_s):
                    self._writer.writelines(_framed(request))
                    length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
                    reply = await self._reader.readexactly(length)
            except BaseException:
                self._kill()  # its answer would otherwise be read as the next task's
                raise
            self._idle = asyncio.get_running_loop().call_later(self._idle_s, self._kill)
        outcome: tuple[bool, Any] = pickle.loads(reply)
        return outcome

    async def close(self) -> None:
        self.is_closed = True
        self._kill()
        await asyncio.gather(*self._exits)

    async def _start(self) -> None:
        self._kill()
        ours, theirs = socket.socketpair()
        with theirs:
            self._reader, self._writer = await asyncio.open_connection(sock=ours)
            if self.is_closed:
                self._writer.close()
                raise EOFError
            command = [*self._command, str(theirs.fileno()), *sys.path]
            # Not asyncio's subprocess: uvloop's copies the server's page tables, which holds up moves.
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])  # noqa: ASYNC220

    def _kill(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            self._writer.transport.abort()
            exited = asyncio.get_running_loop().run_in_executor(None, process.wait)
            self._exits.add(exited)
            exited.add_done_callback(self._exits.discard)


def _framed(message: bytes) -> list[bytes]:
    return [len(message).to_bytes(_LENGTH_BYTES), message]


def serve(channel: int) -> None:
    logging.config.dictConfig(log_config("warning"))
    parent = socket.socket(fileno=channel)
    parent.set_inheritable(False)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_watch_parent, args=(parent.makefile("rb"), requests), daemon=True).start()
    with parent.makefile("wb") as replies:
        while True:
            replies.writelines(_framed(_outcome(requests.get())))
            sys.stdout.flush()  # what a task printed would be lost when the process is killed
            replies.flush()


def _watch_parent(source: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    """The watchdog. However the parent ends, its socket closes, and every task is safe to stop at any point."""
    try:
        while length := source.read(_LENGTH_BYTES):
            requests.put(source.read(int.from_bytes(length)))
    finally:
        os._exit(0)


def _outcome(request: bytes) -> bytes:
    raises: tuple[type[Exception], ...] = ()
    try:
        task, arguments, memory_mb, raises = pickle.loads(request)
        with memory_limit(memory_mb + _MB_PER_CORE * (os.cpu_count() or 1)) if memory_mb else nullcontext():
            return pickle_outcome(False, task(*arguments))
    except MemoryError:
        return pickle_outcome(True, MemoryError())
    except raises as error:
        error.add_note(f"In a worker process:\n{''.join(traceback.format_tb(error.__traceback__))}")
        return pickle_outcome(True, error)
    except Exception:
        log.exception("A task failed.")
        return pickle_outcome(True, RuntimeError("A task failed. The log has the cause."))
