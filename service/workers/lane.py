"""A lane: a queue and a few processes of its own, so that one kind of work never waits for another."""

import asyncio
import logging
import pickle
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeVar, TypeVarTuple

from service.problems import EXPLAINED, Problem
from service.workers.fair_queue import FairQueue
from service.workers.process import WorkerProcess

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

log = logging.getLogger(__name__)


class TaskStopped(Problem):
    def __init__(self, cause: Literal["time", "memory", "death"]) -> None:
        detail = "The work ran out of time or memory, or its process was stopped. Nothing was changed."
        super().__init__(503, "overloaded", detail)
        self.cause = cause


@dataclass
class Lane:
    """A task is a module-level function that can be stopped at any point, and run again.

    Its arguments and its result are pickled under the interpreter's lock: keep them to few objects, and bulk as bytes.
    """

    name: str
    size: int  # processes, each started when it is first needed
    _: KW_ONLY
    niceness: int = 10  # where cores are short, moves come first
    timeout_s: float | None = None
    memory_mb: int | None = None  # by which a task may grow its process
    max_waiting: int = 32  # for each app
    max_wait_s: float | None = None
    reserve_last: bool = True  # see FairQueue
    attempts: int = 3  # when a task's process dies
    idle_s: float = 300.0
    raises: tuple[type[Exception], ...] = EXPLAINED  # any other is logged, and reaches the caller as a RuntimeError

    def __post_init__(self) -> None:
        self._queue = FairQueue(self.name, self.size, self.max_waiting, self.max_wait_s, reserve_last=self.reserve_last)
        self._processes = [WorkerProcess(self.name, self.niceness, self.idle_s) for _ in range(self.size)]
        self._busy: set[WorkerProcess] = set()
        self._last_app: dict[WorkerProcess, str] = {}
        self._jobs: set[asyncio.Task[Any]] = set()

    async def run(self, app: str, task: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The task's result or exception, or `TaskStopped`. `app` is whose turn it uses."""
        await self._queue.enter(app)
        # An app goes back to the process that it had, whose caches hold its work. A new process is the last resort.
        free = (each for each in self._processes if each not in self._busy)
        process = max(free, key=lambda each: (each.is_running, self._last_app.get(each) == app))
        self._busy.add(process)
        self._last_app[process] = app

        def release(_: object) -> None:
            self._busy.remove(process)
            self._queue.leave(app)

        job = self._start(process, task, arguments)
        job.add_done_callback(release)
        return await asyncio.shield(job)  # a caller who leaves does not free a busy process

    async def broadcast(self, task: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        """Run it in every live process, after the task that is under way there and ahead of the queue."""
        jobs = [self._start(each, task, arguments) for each in self._processes if each.is_running]
        await asyncio.gather(*map(asyncio.shield, jobs))

    async def close(self) -> None:
        """Every task, running or waiting, ends with `TaskStopped`."""
        await asyncio.gather(*(each.close() for each in self._processes))
        await asyncio.gather(*self._jobs, return_exceptions=True)

    def _start(self, process: WorkerProcess, task: Callable[..., T], arguments: tuple[Any, ...]) -> asyncio.Task[T]:
        job = asyncio.create_task(self._attempt(process, task, arguments))
        self._jobs.add(job)
        job.add_done_callback(self._forget)
        return job

    def _forget(self, job: asyncio.Task[Any]) -> None:
        self._jobs.discard(job)
        if not job.cancelled():
            job.exception()  # marks it as seen, in case its caller has left

    async def _attempt(self, process: WorkerProcess, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        request = pickle.dumps((task, arguments, self.memory_mb, self.raises))
        for _ in range(self.attempts):
            try:
                failed, outcome = await process.exchange(request, self.timeout_s)
            except TimeoutError:
                log.error("A task in the lane for %s took over %g s, and was stopped.", self.name, self.timeout_s)
                raise TaskStopped("time") from None
            except (EOFError, OSError) as error:
                if process.is_closed:
                    break
                log.warning("A worker process in the lane for %s died: %s", self.name, error)
                continue
            if failed:
                raise TaskStopped("memory") if isinstance(outcome, MemoryError) else outcome
            return outcome
        raise TaskStopped("death")
