"""The lake cut into parts, and work that is done on each part alone: here, or on any executor.

A lake's file never changes, so the same work on the same part gives the same result, and that is kept: in memory,
and on disk for the next process.
"""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from typing import Any, NamedTuple
from zlib import crc32

import duckdb
import msgspec
import polars as pl
from cachetools import LRUCache
from msgspec import Struct

from projections.code_digest import code_digest, code_was_replaced
from projections.lake.caps import Caps, PastCap
from projections.lake.copies import private_folder
from projections.lake.duck import open_duck
from projections.lake.homes import task_home
from projections.lake.manifest import Segment
from projections.lake.projector import FULL_SEGMENT_EVENTS
from projections.lake.reading import LakeReader, Reader, capped
from projections.tasks import ordered_map

FILES_PER_PART = 8  # on average, for work that reads a large table
FILES_PER_LIGHT_PART = 64  # for other work, where planning the statements would cost more than running them
NEWEST_EVENTS = FULL_SEGMENT_EVENTS // 8  # a smaller segment is soon merged away
CACHE_BYTES = 128 * 2**20
MAX_RESULT_BYTES = CACHE_BYTES // 4  # a larger one is not kept
MAX_IN_FLIGHT = 256  # on an executor
_ENTRY_BYTES = 16_000  # what even empty frames cost

Frames = dict[str, pl.DataFrame]
# A module-level function of a reader and further arguments. It may make tables, and reads nothing but the reader.
Work = Callable[..., Frames]


class Part(Struct, frozen=True):
    home: str
    segments: tuple[Segment, ...]
    hidden: tuple[int, ...] = ()  # games in them to leave out


def split(segments: Iterable[Segment], files: int = FILES_PER_PART) -> list[tuple[Segment, ...]]:
    """A query for each file would cost more than its work, so a part has several.

    A part ends where a file's name says so, not after a count. So a file that comes or goes moves no other's part.
    """
    newest: list[Segment] = []
    growing: list[Segment] = []
    full: list[list[Segment]] = [[]]
    for segment in segments:
        if segment.events < FULL_SEGMENT_EVENTS:
            (newest if segment.events < NEWEST_EVENTS else growing).append(segment)
            continue
        full[-1].append(segment)
        events = sum(each.events for each in full[-1])
        if crc32(segment.name.encode()) % files == 0 or events >= 2.5 * files * FULL_SEGMENT_EVENTS:
            full.append([])
    return [tuple(part) for part in (*full, growing, newest) if part]


def run_part(work: Work, part: Part, caps: Caps, *arguments: Any) -> Frames:
    """The task that an executor is given. It needs the part's files, and no database."""
    with (
        task_home(part.home) as home,
        private_folder() as spill,
        open_duck(spill, caps.memory_mb, caps.threads) as duck,
        capped(duck, caps),
    ):
        return work(Reader(duck, home, part.segments, part.hidden), *arguments)


class _Key(NamedTuple):
    digest: bytes  # of the work, its arguments and the part
    files: frozenset[str]


def _size_bytes(frames: Frames) -> int:
    return _ENTRY_BYTES + int(sum(frame.estimated_size() for frame in frames.values()))


class PartialSumCache:
    """The results that this process has had, up to a number of bytes. Those used longest ago go first."""

    def __init__(self) -> None:
        self._entries: LRUCache[_Key, Frames] = LRUCache(CACHE_BYTES, getsizeof=_size_bytes)
        self._lock = threading.Lock()

    def get(self, key: _Key) -> Frames | None:
        with self._lock:
            return self._entries.get(key)

    def add(self, key: _Key, frames: Frames) -> None:
        if _size_bytes(frames) <= MAX_RESULT_BYTES:
            with self._lock:
                self._entries[key] = frames

    def keep_only(self, files: Collection[str]) -> None:
        """Drop whatever came from another file. It may hold a tag or a player's key that has been erased."""
        with self._lock:
            for key in [key for key in self._entries if not key.files.issubset(files)]:
                del self._entries[key]


PARTIAL_SUMS = PartialSumCache()


def code_version() -> str | None:
    """All that a result depends on beside its key. None if that is not known, so that no file may be trusted."""
    return None if code_was_replaced() else f"{code_digest()} {duckdb.__version__} {pl.__version__}"


def _encoded(frames: Frames) -> bytes:
    return msgspec.msgpack.encode({name: frame.write_ipc(None).getvalue() for name, frame in frames.items()})


def _decoded(stored: bytes) -> Frames:
    files = msgspec.msgpack.decode(stored, type=dict[str, bytes])
    return {name: pl.read_ipc(BytesIO(file)) for name, file in files.items()}


class Runner:
    """Runs one question's work. With no executor it runs in the reader's own connection, under that one's caps."""

    def __init__(self, reader: LakeReader, caps: Caps, executor: Executor | None = None) -> None:
        self._duck, self._caps, self._executor = reader.duck, caps, executor
        self._home, self._storage = reader.home, reader.storage
        self._deadline = time.monotonic() + caps.timeout_s
        PARTIAL_SUMS.keep_only({segment.name for segment in reader.segments})

    def map(self, work: Work, parts: Sequence[Part], *arguments: Any) -> Iterator[Frames]:
        """A result for each part, in their order."""
        task = msgspec.msgpack.encode((work.__module__, work.__name__, arguments), order="sorted")

        def key(part: Part) -> _Key:
            files = frozenset(each.name for each in part.segments)
            return _Key(sha256(task + msgspec.msgpack.encode(part)).digest(), files)

        cached = [self._find(key(part)) for part in parts]
        missing = [part for part, frames in zip(parts, cached, strict=True) if frames is None]
        if self._executor is None:
            made = (self._run_here(work, part, arguments) for part in missing)
        else:
            made = ordered_map(
                self._executor,
                run_part,
                ((work, part, self._caps, *arguments) for part in missing),
                ahead=MAX_IN_FLIGHT,
                deadline=self._deadline,
                on_unread=lambda call, frames: PARTIAL_SUMS.add(key(call[1]), frames),  # for the next try
            )
        try:
            with closing(made):
                for part, frames in zip(parts, cached, strict=True):
                    if frames is None:
                        self._keep(key(part), frames := next(made))
                    yield frames
        except TimeoutError:
            raise PastCap.of_time(self._caps) from None

    @cached_property
    def _code(self) -> str | None:
        return code_version()

    def _file_key(self, key: _Key) -> str:
        return sha256(f"{self._code} {key.digest.hex()}".encode()).hexdigest()

    def _find(self, key: _Key) -> Frames | None:
        frames = PARTIAL_SUMS.get(key)
        if frames is None and self._code and (stored := self._storage.sums.read(key.files, self._file_key(key))):
            PARTIAL_SUMS.add(key, frames := _decoded(stored))
        return frames

    def _keep(self, key: _Key, frames: Frames) -> None:
        PARTIAL_SUMS.add(key, frames)
        if self._code and key.files and _size_bytes(frames) <= MAX_RESULT_BYTES:
            self._storage.sums.write(key.files, self._file_key(key), _encoded(frames), self._storage.live_segments)

    def _run_here(self, work: Work, part: Part, arguments: Sequence[Any]) -> Frames:
        self._duck.execute("CREATE SCHEMA part; USE part")
        with self._home.for_one_step() as home:
            frames = work(Reader(self._duck, home, part.segments, part.hidden), *arguments)
        self._duck.execute("USE main; DROP SCHEMA part CASCADE")
        return frames
