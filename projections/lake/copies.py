"""Local copies of the files of a lake in S3.

Whoever reads or writes has a private folder, and the cache holds hard links to what was in those. So a file can leave
the cache at any moment, with no lock, and stays readable to whoever is using it.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from projections.lake.folder import pinned, remove_unless_pinned, sync

_PRIVATE = "tablelog-files-"


@contextmanager
def private_folder(parent: Path | None = None) -> Iterator[Path]:
    """It goes when the block ends. If its process is killed, the next one to be made beside it removes it."""
    parent = parent or Path(tempfile.gettempdir())
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove_abandoned(parent)
    with ExitStack() as stack:
        draft = Path(tempfile.mkdtemp(prefix=".new-", dir=parent))
        (draft / "pin").touch()
        stack.enter_context(pinned(draft))
        place = draft.rename(parent / f"{_PRIVATE}{draft.name.removeprefix('.new-')}")
        stack.callback(shutil.rmtree, place, ignore_errors=True)
        yield place


def _remove_abandoned(parent: Path) -> None:
    for place in parent.glob(f"{_PRIVATE}*"):
        with suppress(OSError):
            if place.lstat().st_uid == os.getuid() and not place.is_symlink():
                remove_unless_pinned(place)


class Cache:
    """Up to `limit_bytes` of files, named `<segment>.<table>.parquet`. Those used longest ago go first."""

    def __init__(self, path: Path, limit_bytes: int) -> None:
        self.path, self._limit_bytes = path, limit_bytes

    def copy_to(self, file: Path, size: int) -> bool:
        """False if it is not here."""
        kept = self._place_of(file)
        with suppress(OSError):
            if kept.stat().st_size == size:
                file.hardlink_to(kept)
                file.touch()
                return True
            kept.unlink()
        return False

    def add(self, files: Collection[Path]) -> None:
        for file in files:
            sync(file)
            with suppress(OSError):  # it is here already, or the file system has no hard links
                self._place_of(file).hardlink_to(file)
        if files:
            self._trim()

    def keep_only(self, segments: Collection[str]) -> bool:
        """Delete the files of every other segment. False if one of those is in use, and so is still on this disk."""
        _remove_abandoned(self.path)
        in_use = {each.name for each in self.path.glob(f"{_PRIVATE}*/*-*")}  # first: its user may yet add to the cache
        for file in self.path.glob("*.parquet"):
            if file.name.partition(".")[0] not in segments:
                file.unlink(missing_ok=True)
        return in_use.issubset(segments)

    def _trim(self) -> None:
        kept = []
        for file in self.path.glob("*.parquet"):
            with suppress(FileNotFoundError):
                status = file.stat()
                kept.append((status.st_mtime_ns, status.st_size, file))
        total = 0
        for _, size, file in sorted(kept, reverse=True):
            total += size
            if total > self._limit_bytes:
                file.unlink(missing_ok=True)

    def _place_of(self, file: Path) -> Path:
        return self.path / f"{file.parent.name}.{file.name}"
