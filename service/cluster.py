"""A Dask cluster as an executor. Dask is imported only once a cluster is used, since it is an extra."""

import gc
import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from projections.code_digest import code_digest
from projections.tasks import SizedExecutor, pickle_outcome

T = TypeVar("T")

CONNECT_S = 10.0
RETRY_AFTER_S = 30.0  # a server that could not use its cluster works alone for this long
MAX_TASK_S = 120.0  # then a server does the task itself

log = logging.getLogger(__name__)


class ClusterUnavailable(Exception):
    """The message says why."""


class Cluster(SizedExecutor):
    """Dask's own executor, which runs a dead worker's tasks again on another.

    Calls and results cross as bytes, so Dask neither looks for tasks inside an argument nor logs one.
    `wrapper` is called on the worker, with each task and its arguments.
    """

    def __init__(self, address: str, wrapper: Callable[..., Any] | None = None) -> None:
        import dask
        import distributed

        self._address, self._wrapper = address, wrapper
        timeout_s = min(CONNECT_S, dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
        for name in ("distributed", "tornado.application"):  # what matters reaches the caller as an error
            logging.getLogger(name).setLevel(logging.CRITICAL)
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=timeout_s, set_as_default=False, name="tablelog")
        except Exception as error:
            raise ClusterUnavailable(f"No Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def capacity(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            return sum(self._client.nthreads(callback_timeout=CONNECT_S).values())
        except Exception:
            raise self._lost() from None

    def submit(self, task: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        call = partial(task, *arguments, **named)
        pickled = pickle.dumps(partial(self._wrapper, call) if self._wrapper else call)
        if self._client.status != "running":
            raise self._lost()
        sent = self._executor.submit(run_on_worker, code_digest(), pickled)
        outcome: Future[T] = Future()
        outcome.add_done_callback(lambda _: sent.cancel())
        sent.add_done_callback(partial(self._settle, outcome))
        return outcome

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """The scheduler drops the tasks of a client that has left."""
        with suppress(OSError):
            self._client.close(timeout=CONNECT_S)

    def _settle(self, outcome: Future[Any], sent: Future[bytes]) -> None:
        try:
            failed, result = pickle.loads(sent.result())
        except BaseException as error:  # Dask cancels every task when it loses the scheduler
            failed, result = True, self._lost() if sent.cancelled() else self._failed(error)
        with suppress(InvalidStateError):  # its caller has cancelled it
            (outcome.set_exception if failed else outcome.set_result)(result)

    def _lost(self) -> ClusterUnavailable:
        return ClusterUnavailable(f"The connection to the Dask scheduler at {self._address} was lost.")

    def _failed(self, error: BaseException) -> ClusterUnavailable:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return ClusterUnavailable("Each worker that tried one of the tasks died, perhaps for lack of memory.")
        return ClusterUnavailable(
            f"The cluster at {self._address} could not run a task. Its scheduler and its workers all need this "
            f"version of tablelog[cluster]. {type(error).__name__}: {error}"
        )


def run_on_worker(digest: str, call: bytes) -> bytes:
    gc.set_threshold(100_000)
    try:
        if digest != code_digest():
            raise ClusterUnavailable(
                "A worker of the cluster runs another version of tablelog or other game packages, which could give "
                "other results. Install the same there, and restart the worker."
            )
        return pickle_outcome(False, pickle.loads(call)())
    except Exception as error:
        return pickle_outcome(True, error)


class OptionalCluster:
    """A server's cluster. The results are the same without it, so the server works alone while it is away."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._cluster: Cluster | None = None
        self._retry_at = 0.0

    def run(self, work: Callable[[Executor | None], T], *or_here_after: type[Exception]) -> T:
        """`work` is given the cluster. It is given None if that fails, or raises one of `or_here_after`."""
        if self._address and time.monotonic() >= self._retry_at:
            try:
                self._cluster = self._cluster or Cluster(self._address)
                if self._cluster.capacity():
                    return work(self._cluster)
                log.warning("This server works alone, since the cluster has no worker.")
            except ClusterUnavailable as error:
                log.warning("This server works alone for %.0f s. %s", RETRY_AFTER_S, error)
                self._disconnect()
            except or_here_after as error:
                log.warning("This server does a task itself that the cluster could not. %s", error)
        return work(None)

    def _disconnect(self) -> None:
        cluster, self._cluster = self._cluster, None
        if cluster is not None:
            cluster.shutdown()
        self._retry_at = time.monotonic() + RETRY_AFTER_S


@cache
def optional_cluster(address: str) -> OptionalCluster:
    """One for each of a server's other processes. The one that takes moves never loads Dask."""
    return OptionalCluster(address)


def run_on_cluster(address: str, task: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    """A task for a server's local pool, which hands `task` on to the cluster."""

    def work(executor: Executor | None) -> T:
        if executor is None:
            return task(*arguments)
        try:
            return executor.submit(task, *arguments).result(MAX_TASK_S)
        except TimeoutError:
            raise ClusterUnavailable(f"The cluster did not finish a task in {MAX_TASK_S:.0f} s.") from None

    return optional_cluster(address).run(work)
