"""The executor on which a command plays, rebuilds or reviews many games: every core, or a cluster."""

import asyncio
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from projections.tasks import SizedExecutor
from service.cluster import Cluster
from service.workers.lane import Lane
from service.workers.pool import usable_cores

T = TypeVar("T")


@contextmanager
def open_executor(
    cores: int | None = None, cluster: str = "", wrapper: Callable[..., Any] | None = None
) -> Iterator[Executor]:
    """One core needs no other process. `wrapper` is `Cluster`'s."""
    cores = cores or usable_cores()
    executor: Executor
    if cluster:
        executor = Cluster(cluster, wrapper)
    elif cores == 1:
        executor = ThreadPoolExecutor(1)
    else:
        executor = LocalProcesses(cores)
    try:
        if isinstance(executor, Cluster) and not executor.capacity():
            print(f"The cluster at {cluster} has no worker yet. The work starts when one joins.", file=sys.stderr)
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


class LocalProcesses(SizedExecutor):
    """A lane as an `Executor`, with its event loop on a thread. Shutting it down stops its tasks at once."""

    def __init__(self, processes: int) -> None:
        self._lane = Lane("tasks", processes, max_waiting=sys.maxsize, reserve_last=False, raises=(Exception,))
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._run_loop, daemon=True)
        self._thread.start()

    def capacity(self) -> int:
        return self._lane.size

    def submit(self, task: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._lane.run("", partial(task, *arguments, **named)), self._loop)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stop.wait())
            runner.run(self._lane.close())
