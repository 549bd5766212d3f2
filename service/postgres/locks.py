"""File locks. The kernel drops one when its last holder ends, however it ends, so none is ever stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from service.postgres.errors import PostgresUnavailable

POLL_S = 0.02


@contextmanager
def lock_file(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        # Closed, not unlocked: a child that inherited the descriptor goes on holding the lock.
        os.close(descriptor)


def try_lock(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    """Whether anyone holds the lock exclusively."""
    with lock_file(path) as descriptor:
        return not try_lock(descriptor, fcntl.LOCK_SH)


@contextmanager
def exclusive(path: Path, timeout_s: float) -> Iterator[int]:
    deadline = time.monotonic() + timeout_s
    with lock_file(path) as descriptor:
        while not try_lock(descriptor):
            if time.monotonic() > deadline:
                raise PostgresUnavailable(f"Another process has held {path} for over {timeout_s:.0f} s.")
            time.sleep(POLL_S)
        yield descriptor
