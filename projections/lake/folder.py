"""The lake's files, and the locks on them. The kernel drops a lock when its holder ends, so none is ever stale.

current                                  the id of the lake that is in use
<lake>/<kind>-<random>/<table>.parquet   a segment: some games of one kind, never changed once written
scratch/                                 downloads being made, and what queries spill
sums/                                    partial sums of statistics
cache/                                   copies of files, when the lake itself is in S3
"""

import fcntl
import os
import shutil
import time
import uuid
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from domain.ids import UUID

WRITE_WAIT_S = 600.0
_POLL_S = 0.02
_SCRATCH_LIFE_S = 3600


class LakeUnavailable(Exception):
    """The lake cannot be used just now. The message says why."""


class LakeDamaged(LakeUnavailable):
    """One of the lake's files has changed or gone since it was written."""


class Shared(NamedTuple):
    """A lake in S3."""

    url: str
    database_url: str  # for its locks
    cache_mb: int


class Folder:
    def __init__(self, path: Path, shared: Shared | None = None) -> None:
        self.path, self.shared = path, shared
        self.url = shared.url if shared else None

    def current(self) -> str | None:
        """None for a lake in S3, which the database knows by its `url`."""
        if self.shared:
            return None
        try:
            named = (self.path / "current").read_text(encoding="ascii", errors="replace").strip()
        except FileNotFoundError:
            return None
        return named if UUID.fullmatch(named) else None

    def make_current(self, lake: str) -> None:
        draft = self.path / "current.new"
        draft.write_text(f"{lake}\n", encoding="ascii")
        sync(draft)
        draft.replace(self.path / "current")
        sync(self.path)

    def lakes(self) -> list[str]:
        return [entry.name for entry in self.path.iterdir() if UUID.fullmatch(entry.name)]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Held by whoever changes the current lake, or sweeps."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        deadline = time.monotonic() + WRITE_WAIT_S
        with _opened(self.path / "write.lock", os.O_CREAT) as lock:
            while not _try_lock(lock, fcntl.LOCK_EX):
                if time.monotonic() > deadline:
                    raise LakeUnavailable(f"Another process has been writing {self.path} for {WRITE_WAIT_S:.0f} s.")
                time.sleep(_POLL_S)
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        place = self.path / "scratch" / uuid.uuid4().hex
        place.mkdir(parents=True)
        try:
            yield place
        finally:
            shutil.rmtree(place, ignore_errors=True)

    def sweep(self, lake: str, keep: Collection[str]) -> bool:
        """Delete the lake's other segments. False if one is pinned, and so is still there."""
        home = self.path / lake
        unwanted = [each for each in home.iterdir() if each.is_dir() and each.name not in keep] if home.is_dir() else []
        return all([remove_unless_pinned(each) for each in unwanted])  # noqa: C419 (every one must be tried)

    def remove_lake(self, lake: str) -> bool:
        """False while it is being built or read."""
        with ExitStack() as stack:
            return _claim(stack, self.path / lake) and self.sweep(lake, ()) and _remove(self.path / lake)

    def sweep_scratch(self) -> None:
        """Remove what killed processes left."""
        for each in (self.path / "scratch").glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - each.stat().st_mtime > _SCRATCH_LIFE_S:
                    shutil.rmtree(each, ignore_errors=True)


def make_pinnable(place: Path) -> None:
    place.mkdir(parents=True)
    (place / "pin").touch()


@contextmanager
def pinned(place: Path) -> Iterator[None]:
    """Keeps a segment, or a lake being built, from being swept. Raises FileNotFoundError if it is too late."""
    with _opened(place / "pin") as pin:
        if not _try_lock(pin, fcntl.LOCK_SH) or not (place / "pin").exists():
            raise FileNotFoundError(place)
        yield


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """For work that takes moments: it waits with no limit."""
    with _opened(file, os.O_CREAT) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_unless_pinned(place: Path) -> bool:
    with ExitStack() as stack:
        if not _claim(stack, place):
            return False
        (place / "pin").unlink(missing_ok=True)
    return _remove(place)


def _claim(stack: ExitStack, place: Path) -> bool:
    try:
        return _try_lock(stack.enter_context(_opened(place / "pin")), fcntl.LOCK_EX)
    except FileNotFoundError:
        return True


def _remove(place: Path) -> bool:
    shutil.rmtree(place, ignore_errors=True)
    return not place.exists()


@contextmanager
def _opened(path: Path, flags: int = 0) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | flags, 0o600)  # NFS locks only what is open for writing
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
