"""Many games played for a command, on every core or on a cluster. The server's own long work is in `workers.py`."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from service.cluster import Cluster
from service.problems import Problem
from service.workers import LocalProcesses, Raised, call_task

T = TypeVar("T")

TASKS_AHEAD = 128  # bounds the results that wait in memory; a large cluster is given more


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_executor(
    cores: int | None = None, cluster: str = "", through: Callable[..., Any] | None = None
) -> Iterator[Executor]:
    """The one place where a command's executor is made. One core needs no other process. `through` is `Cluster`'s."""
    cores = cores or usable_cores()
    executor: Executor
    if cluster:
        executor = Cluster(cluster, through)
    elif cores == 1:
        executor = ThreadPoolExecutor(1)
    else:
        executor = LocalProcesses(cores)
    try:
        if isinstance(executor, Cluster) and not executor.places():
            print(f"The cluster at {cluster} has no worker yet. The work starts when one joins.", file=sys.stderr)
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def tasks_ahead(executor: Executor, at_least: int = TASKS_AHEAD) -> int:
    """How many tasks to keep under way, so that no worker waits for one."""
    return max(at_least, 2 * executor.places()) if isinstance(executor, Cluster) else at_least


def run_in_order(executor: Executor, task: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """The results in the order of the calls, so that what is made of them does not depend on the executor.

    A task is a module-level function whose result follows from its arguments alone.
    """
    running: deque[Future[Any]] = deque()
    ahead = TASKS_AHEAD
    try:
        for count, arguments in enumerate(calls, 1):
            running.append(executor.submit(call_task, task, arguments))
            if count % TASKS_AHEAD == 0:  # workers come and go
                ahead = tasks_ahead(executor)
            while len(running) >= ahead:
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
