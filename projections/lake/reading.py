"""The lake as it stands at one moment, open in DuckDB."""

import resource
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from projections.lake import manifest as manifests
from projections.lake.caps import Caps, PastCap
from projections.lake.duck import Duck, literal, live_rows, no_rows, open_duck
from projections.lake.folder import Folder, LakeUnavailable, pinned
from projections.lake.manifest import Manifest
from projections.lake.source import Connection

_PIN_ATTEMPTS = 5
_INTERRUPT_EVERY_S = 0.02


class Reader:
    def __init__(self, duck: Duck, home: Path, manifest: Manifest, as_of: datetime) -> None:
        self.duck, self.lake, self.as_of = duck, manifest.lake, as_of
        self._home, self._segments = home, manifest.segments

    def rows(self, table: str, kind: str | None = None) -> str:
        """A query for one of the lake's tables, for one kind of game or for all."""
        segments = [segment for segment in self._segments if kind in (None, segment.kind)]
        return live_rows(self._home, segments, table) or no_rows(table)

    def visible_rows(self, table: str, kind: str | None, app: str | None) -> str:
        """The same, in one app's games if `app` is given."""
        if app is None:
            return self.rows(table, kind)
        own = f"SELECT game FROM ({self.rows('games', kind)}) WHERE app = {literal(app)}"
        return f"SELECT * FROM ({self.rows(table, kind)}) WHERE game IN ({own})"


@contextmanager
def reading(connection: Connection, folder: Folder, caps: Caps) -> Iterator[Reader]:
    """No file is swept until the block ends. Raises PastCap if the queries in it take too long or too much."""
    with ExitStack() as stack:
        manifest, as_of = _pin(stack, connection, folder)
        duck = stack.enter_context(open_duck(stack.enter_context(folder.scratch()), caps.memory_mb, caps.threads))
        stack.enter_context(_capped(duck, caps))
        yield Reader(duck, folder.path / manifest.lake, manifest, as_of)


def _pin(stack: ExitStack, connection: Connection, folder: Folder) -> tuple[Manifest, datetime]:
    for _ in range(_PIN_ATTEMPTS):  # a merge or a rebuild can come between reading the manifest and pinning
        manifest = manifests.load(connection, folder.current())
        if manifest is None or manifest.caught_up_at is None:
            continue
        _allow_open_files(len(manifest.segments) + 256)
        with ExitStack() as pins, suppress(FileNotFoundError):
            for segment in manifest.segments:
                pins.enter_context(pinned(folder.path / manifest.lake / segment.name))
            if manifests.is_whole(folder, manifest):
                stack.enter_context(pins.pop_all())
                return manifest, manifest.caught_up_at.astimezone(UTC)
    raise LakeUnavailable("The lake is still being built from the log.")


def _allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))


@contextmanager
def _capped(duck: Duck, caps: Caps) -> Iterator[None]:
    done, late = threading.Event(), threading.Event()

    def watch() -> None:
        wait_s = caps.timeout_s
        while not done.wait(wait_s):  # again and again, since an interrupt between two statements is lost
            late.set()
            duck.interrupt()
            wait_s = _INTERRUPT_EVERY_S

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise PastCap.of_memory(caps) from None
    except Exception:
        if not late.is_set():
            raise
    finally:
        done.set()
        watcher.join()
    if late.is_set():
        raise PastCap.of_time(caps)
