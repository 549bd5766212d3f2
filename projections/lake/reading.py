"""The lake as it stands at one moment, open in DuckDB."""

import resource
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from datetime import UTC, datetime
from pathlib import Path

import duckdb

import sql
from projections.lake import manifest as manifests
from projections.lake import tables
from projections.lake.caps import Caps, PastCap
from projections.lake.duck import Duck, literal, live_rows, no_rows, open_duck
from projections.lake.folder import Folder, LakeUnavailable, pinned
from projections.lake.manifest import Manifest, Segment
from projections.lake.source import Connection

_PIN_ATTEMPTS = 5
_INTERRUPT_EVERY_S = 0.02


class Reader:
    def __init__(self, duck: Duck, home: Path, manifest: Manifest, as_of: datetime) -> None:
        self.duck, self.lake, self.as_of = duck, manifest.lake, as_of
        self._home, self._segments = home, manifest.segments
        self._hides_games = False
        self._also: Sequence[str] = ()

    def hide_private_games(self, connection: Connection) -> None:
        """Postgres says which they are, since a set can be published after its games have come into the lake."""
        [(numbers,)] = connection.execute(sql.read("lake/private_games")).fetchall()
        if numbers is not None:
            listed = "SELECT unnest(string_split(?, ','))::BIGINT AS game"
            self.duck.execute(f"CREATE TABLE private_games AS {listed}", [numbers])
            self._hides_games = True

    def _live_rows(self, segments: Sequence[Segment], table: str) -> str | None:
        """Every read of a file goes through here, so nothing that is built on `rows` can show a hidden game."""
        rows = live_rows(self._home, segments, table)
        if rows is None or not self._hides_games:
            return rows
        return f"SELECT * FROM ({rows}) WHERE game NOT IN (FROM private_games)"

    def including(self, kept_apart: Sequence[str]) -> "Reader":
        """A reader whose `games`, `seats` and `placings` also hold those games of `tables.KEPT_APART`."""
        reader = copy(self)
        reader._also = kept_apart
        return reader

    def rows(self, table: str, kind: str | None = None) -> str:
        """A query for one of the lake's tables, for one kind of game or for all."""
        segments = [segment for segment in self._segments if kind in (None, segment.kind)]
        names = [table, *(tables.KEPT_APART[each][table] for each in self._also if table in tables.KEPT_APART[each])]
        parts = [rows for name in names if (rows := self._live_rows(segments, name))]
        return " UNION ALL ".join(parts) or no_rows(table)

    def visible_rows(self, table: str, kind: str | None, app: str | None) -> str:
        """The same, in one app's games if `app` is given."""
        if app is None:
            return self.rows(table, kind)
        games = next((each["games"] for each in tables.KEPT_APART.values() if table in each.values()), "games")
        own = f"SELECT game FROM ({self.rows(games, kind)}) WHERE app = {literal(app)}"
        return f"SELECT * FROM ({self.rows(table, kind)}) WHERE game IN ({own})"


@contextmanager
def reading(connection: Connection, folder: Folder, caps: Caps, *, with_private: bool = False) -> Iterator[Reader]:
    """No file is swept until the block ends. Raises PastCap if the queries in it take too long or too much.

    Games with a private card set are left out, unless `with_private`: for an admin, or for one app's own games.
    """
    with ExitStack() as stack:
        manifest, as_of = _pin(stack, connection, folder)
        duck = stack.enter_context(open_duck(stack.enter_context(folder.scratch()), caps.memory_mb, caps.threads))
        stack.enter_context(_capped(duck, caps))
        reader = Reader(duck, folder.path / manifest.lake, manifest, as_of)
        if not with_private:
            reader.hide_private_games(connection)
        yield reader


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
