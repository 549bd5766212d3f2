"""Many tasks on any executor: threads, local processes or a cluster.

A task is a module-level function whose result follows from its arguments alone, so it can run again.
"""

import io
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

T = TypeVar("T")


class SizedExecutor(Executor):
    def capacity(self) -> int:
        """How many tasks it can run at once just now."""
        raise NotImplementedError


def ordered_map(
    executor: Executor,
    task: Callable[..., T],
    calls: Iterable[tuple[Any, ...]],
    *,
    ahead: int = 128,
    deadline: float | None = None,
    on_unread: Callable[[tuple[Any, ...], T], None] = lambda arguments, result: None,
) -> Generator[T]:
    """The results in the order of the calls, so that what is made of them does not depend on the executor.

    At most `ahead` tasks are submitted and unread, or twice the executor's capacity if that is more.
    Past the `deadline`, by `time.monotonic`, it raises TimeoutError.
    If it ends early, it cancels the remaining tasks, and passes the results of those that are done to `on_unread`.
    """
    pending: deque[tuple[tuple[Any, ...], Future[T]]] = deque()

    def oldest() -> T:
        result = pending[0][1].result(None if deadline is None else max(deadline - time.monotonic(), 0))
        pending.popleft()
        return result

    window = ahead
    try:
        for count, arguments in enumerate(calls, 1):
            pending.append((arguments, executor.submit(task, *arguments)))
            if count % ahead == 0 and isinstance(executor, SizedExecutor):  # a cluster's workers come and go
                window = max(ahead, 2 * executor.capacity())
            while len(pending) >= window:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for arguments, future in pending:
            if not future.cancel() and future.done() and future.exception() is None:
                on_unread(arguments, future.result())


def in_chunks(numbers: range, size: int) -> Iterator[range]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def pickle_outcome(failed: bool, value: object) -> bytes:
    """A task's result or exception, on its way back from another process."""
    file = io.BytesIO()
    (_ErrorPickler if failed else pickle.Pickler)(file).dump((failed, value))
    return file.getvalue()


class _ErrorPickler(pickle.Pickler):
    """pickle calls an exception's constructor with its message, which fails if that takes other arguments."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Exception) and type(obj).__reduce__ is Exception.__reduce__:
            return _bare_error, (type(obj), obj.args), vars(obj)
        return NotImplemented


def _bare_error(kind: type[Exception], arguments: tuple[Any, ...]) -> Exception:
    return kind.__new__(kind, *arguments)
