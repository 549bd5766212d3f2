"""Many games played for a command, on every core. The server's own long work is in `workers.py`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from service.problems import Problem
from service.workers import LocalProcesses, Raised, call_task

T = TypeVar("T")

TASKS_AHEAD = 128  # bounds the results that wait in memory, and so also the cores that can be kept busy


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_executor(cores: int | None = None) -> Iterator[Executor]:
    """The one place where a command's executor is made. One core needs no other process."""
    cores = cores or usable_cores()
    executor = ThreadPoolExecutor(1) if cores == 1 else LocalProcesses(cores)
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def run_in_order(executor: Executor, task: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """The results in the order of the calls, so that what is made of them does not depend on the executor.

    A task is a module-level function whose result follows from its arguments alone.
    """
    running: deque[Future[Any]] = deque()
    try:
        for arguments in calls:
            running.append(executor.submit(call_task, task, arguments))
            if len(running) >= TASKS_AHEAD:
                yield _result(running.popleft())
        while running:
            yield _result(running.popleft())
    except BrokenExecutor:
        raise Problem(503, "overloaded", "A process that was playing games died, perhaps for lack of memory.") from None
    finally:
        for future in running:
            future.cancel()


def in_chunks(numbers: range, size: int) -> Iterator[range]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def _result(future: Future[Any]) -> Any:
    outcome = future.result()
    if isinstance(outcome, Raised):
        raise outcome.error()
    return outcome
