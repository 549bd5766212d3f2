"""Work that grows with the size of a game or a file, done in other processes so that it holds up no move."""

import asyncio
import gc
import logging.config
import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from service.cluster import run_on_cluster
from service.observe.logs import log_config
from service.problems import EXPLAINED, Problem, overloaded

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_WAITING_PER_APP = 64
MAX_WAITING = 512
MAX_WAIT_S = 60.0
MAX_TASK_S = 300.0
IDLE_S = 300.0
PLACES_ASIDE = 2
_ATTEMPTS = 3
_NICENESS = 10  # where cores are short, moves come first

log = logging.getLogger(__name__)


class WorkerPool:
    """Runs tasks on one executor, which starts with the first task and is stopped when idle.

    A task is a module-level function that changes nothing, so it can run again if its worker dies.
    Its arguments and its result are pickled under the interpreter's lock: keep them to few objects, and bulk as bytes.
    """

    def __init__(self, places: int, start_executor: Callable[[], Executor] | None = None, cluster: str = "") -> None:
        self._cluster = cluster
        self._queue, self._queue_aside = FairQueue(places), FairQueue(PLACES_ASIDE)
        self._start_executor = start_executor or (lambda: LocalProcesses(places + PLACES_ASIDE))
        self._executor: Executor | None = None
        self._jobs: set[asyncio.Task[Any]] = set()
        self._idle: asyncio.TimerHandle | None = None

    async def run(self, app: str, task: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The task's result, or the `Problem`, `Refusal` or `Malformed` that it raised. `app` is whose turn it uses."""
        return await self._run(self._queue, app, task, arguments)

    async def run_aside(self, app: str, task: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The same for a task of many seconds. It takes one of a few places apart, for which no command waits.

        It must need nothing but its arguments, since its place hands it on to the cluster if there is one.
        """
        if self._cluster:
            return await self._run(self._queue_aside, app, run_on_cluster, (self._cluster, task, *arguments))
        return await self._run(self._queue_aside, app, task, arguments)

    async def _run(self, queue: "FairQueue", app: str, task: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        await queue.enter(app)
        job = asyncio.create_task(self._attempt(task, arguments))
        self._jobs.add(job)
        job.add_done_callback(lambda _: self._finish(queue, app, job))
        outcome: T | Raised = await asyncio.shield(job)  # a caller who leaves does not free a busy worker's place
        if isinstance(outcome, Raised):
            raise outcome.error()
        return outcome

    async def close(self) -> None:
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        executor, self._executor = self._executor, None
        if executor is not None:
            await asyncio.to_thread(executor.shutdown, cancel_futures=True)

    async def _attempt(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        for _ in range(_ATTEMPTS):
            executor = self._executor = self._executor or self._start_executor()
            try:
                async with asyncio.timeout(MAX_TASK_S):
                    return await asyncio.wrap_future(executor.submit(call_task, task, arguments))
            except BrokenExecutor:
                if executor is self._executor:
                    log.warning("A worker process died. Its tasks run again.")
                    self._stop_executor()
            except TimeoutError:
                log.error("A task took over %d s, so the worker processes were stopped.", MAX_TASK_S)
                if executor is self._executor:
                    self._stop_executor()
                break
        raise Problem(503, "overloaded", "The server ran out of time or memory for this request. Nothing was changed.")

    def _finish(self, queue: "FairQueue", app: str, job: asyncio.Task[Any]) -> None:
        self._jobs.discard(job)
        queue.leave(app)
        if not job.cancelled():
            job.exception()  # marks it as seen, in case its caller has left
        if self._idle is not None:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(IDLE_S, self._stop_if_idle)

    def _stop_if_idle(self) -> None:
        if not self._jobs:
            self._stop_executor()

    def _stop_executor(self) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown(wait=False)


class FairQueue:
    """Apps take turns at the places, and no app gets the last one, so another app's first task starts at once."""

    def __init__(self, places: int) -> None:
        self._places, self._places_per_app = places, max(places - 1, 1)
        self._running: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}  # in the order of their turns

    async def enter(self, app: str) -> None:
        if len(self._waiting.get(app, ())) >= MAX_WAITING_PER_APP:
            raise overloaded("of this app's audits, imports and other long requests")
        if sum(map(len, self._waiting.values())) >= MAX_WAITING:
            raise overloaded("audits, imports and other long requests")
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(app, deque()).append(turn)
        self._admit()
        try:
            if not turn.done():
                await asyncio.wait([turn], timeout=MAX_WAIT_S)
            if not turn.done():
                raise overloaded("audits, imports and other long requests")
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
        while self._running.total() < self._places:
            ready = [app for app in self._waiting if self._running[app] < self._places_per_app]
            if not ready:
                return
            app = min(ready, key=self._running.__getitem__)
            turns = self._waiting.pop(app)
            turns.popleft().set_result(None)
            self._running[app] += 1
            if turns:
                self._waiting[app] = turns


class LocalProcesses(ProcessPoolExecutor):
    """Each process starts when it is needed, and ends at once when the pool is shut down or the server dies."""

    def __init__(self, processes: int) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit the server's sockets and threads
        self._watched, self._lifeline = context.Pipe(duplex=False)
        super().__init__(processes, context, initializer=_settle_in, initargs=(self._watched,))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        # While our end of this pipe is open, the pool waits for ever on a result that a dying worker half wrote.
        with suppress(AttributeError):
            self._result_queue._writer.close()  # type: ignore[attr-defined]
        self._lifeline.close()
        super().shutdown(wait, cancel_futures=cancel_futures)
        self._watched.close()


def _settle_in(lifeline: Connection) -> None:
    def end_with_server() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which first answers what it has begun
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    gc.set_threshold(100_000)
    logging.config.dictConfig(log_config("warning"))


class Raised(NamedTuple):
    """An exception whose constructor takes other arguments than its message does not survive pickling by itself."""

    kind: type[Exception]
    arguments: tuple[Any, ...]
    fields: dict[str, Any]

    def error(self) -> Exception:
        error = self.kind.__new__(self.kind, *self.arguments)
        vars(error).update(self.fields)
        return error


def call_task(task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """In the worker: the task's result, or a `Raised`."""
    try:
        return task(*arguments)
    except EXPLAINED as error:
        return Raised(type(error), error.args, vars(error))
    except Exception:
        log.exception("A task failed.")
        return Raised(RuntimeError, ("A task failed. The log has the cause.",), {})
