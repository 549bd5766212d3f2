"""Partial sums on disk, where they outlive a process and serve all the workers of a server.

<digest of some segments>/segments     their names, so that an erasure can find what was made from them
<digest of some segments>/<key>.sums   a checksum, and one result
"""

import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from projections.lake.folder import Folder, locked

MAX_BYTES = 512 * 2**20
_LEAST_BYTES = 64 * 2**10  # a smaller file counts as this much, which bounds their number
_CHECKSUM_BYTES = 32


class SumFiles:
    _untrimmed_bytes = MAX_BYTES  # that this process has written; its first write trims

    def __init__(self, folder: Folder) -> None:
        self._path = folder.path / "sums"

    def read(self, segments: Collection[str], key: str) -> bytes | None:
        """None if it is not here, or was damaged."""
        file = self._place_of(segments) / f"{key}.sums"
        with suppress(OSError):
            stored = file.read_bytes()
            checksum, result = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if sha256(result).digest() == checksum:
                os.utime(file)
                return result
        return None

    def write(self, segments: Collection[str], key: str, result: bytes, live: Callable[[], set[str]]) -> None:
        """`live` gives the lake's segments. It is asked under the lock, so nothing is written after its own sweep."""
        with suppress(OSError), self._changing():  # with a full disk, the question is still answered
            if live().issuperset(segments):
                place = self._place_of(segments)
                place.mkdir(exist_ok=True)
                (place / "segments").write_text("".join(f"{name}\n" for name in sorted(segments)), encoding="utf-8")
                (place / f"{key}.sums").write_bytes(sha256(result).digest() + result)
                self._trim(len(result))

    def _trim(self, written_bytes: int) -> None:
        """Down to `MAX_BYTES`, now and then. Those used longest ago go first."""
        SumFiles._untrimmed_bytes += max(written_bytes, _LEAST_BYTES)
        if SumFiles._untrimmed_bytes < MAX_BYTES // 32:
            return
        SumFiles._untrimmed_bytes = total = 0
        found = [(file.stat(), file) for file in self._path.glob("*/*.sums")]
        for status, file in sorted(found, key=lambda each: -each[0].st_mtime_ns):
            total += max(status.st_size, _LEAST_BYTES)
            if total > MAX_BYTES:
                file.unlink()
                if not any(file.parent.glob("*.sums")):
                    shutil.rmtree(file.parent)

    def keep_only(self, segments: Collection[str]) -> None:
        """Delete whatever came from another segment. It may hold a tag or a player's key that has been erased."""
        with self._changing():
            for place in self._path.glob("*/"):
                sources = []
                with suppress(FileNotFoundError, UnicodeError):
                    sources = (place / "segments").read_text(encoding="utf-8").splitlines()
                if place != self._place_of(sources) or any(name not in segments for name in sources):
                    shutil.rmtree(place)

    def _place_of(self, segments: Collection[str]) -> Path:
        return self._path / sha256(" ".join(sorted(segments)).encode()).hexdigest()[:32]

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.mkdir(mode=0o700, exist_ok=True)
        with locked(self._path.with_suffix(".lock")):
            yield
