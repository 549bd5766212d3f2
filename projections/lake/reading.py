"""The lake as it stands at one moment, open in DuckDB."""

import resource
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime

import duckdb

from projections import sql
from projections.lake import tables
from projections.lake.caps import Caps, PastCap
from projections.lake.duck import Duck, live_rows, no_rows, open_duck
from projections.lake.folder import Folder, LakeUnavailable, pinned
from projections.lake.homes import Home
from projections.lake.manifest import Manifest, Segment, table_file
from projections.lake.source import Connection
from projections.lake.storage import Storage, storage_of

_PIN_ATTEMPTS = 5
_INTERRUPT_EVERY_S = 0.02
_HIDDEN = '"hidden: games"'  # a name that a caller's own query may not use


class Reader:
    """Some segments, less the games that are `hidden`."""

    def __init__(self, duck: Duck, home: Home, segments: Sequence[Segment], hidden: Sequence[int] = ()) -> None:
        self.duck, self.home, self.segments, self.hidden = duck, home, segments, hidden
        if hidden:
            listed = "SELECT unnest(string_split(?, ','))::BIGINT AS game"
            duck.execute(f"CREATE TABLE {_HIDDEN} AS {listed}", [",".join(map(str, hidden))])

    def rows(self, table: str, kind: str | None = None) -> str:
        """A query for one of the lake's tables as users know it, for one kind of game or for all."""
        return tables.public_rows(table, lambda source: self.stored(source, kind))

    def stored(self, table: str, kind: str | None = None) -> str:
        """As `rows`, but `games` and `seats` hold every game, however it ended.

        Every read of a file goes through here, so nothing that is built on it can show a hidden game.
        """
        segments = [segment for segment in self.segments if kind in (None, segment.kind)]
        self.home.fetch(segments, table)
        rows = live_rows(self.home.path, segments, table)
        if rows and self.hidden:
            return f"SELECT * FROM ({rows}) WHERE game NOT IN (FROM {_HIDDEN})"
        return rows or no_rows(table)

    def every_game(self) -> str:
        return self.stored("games")

    def files(self) -> list[str]:
        return [table_file(self.home.path, segment, table) for segment in self.segments for table in segment.sizes]


class LakeReader(Reader):
    """A whole lake."""

    storage: Storage  # of one that is kept, and so was opened by `reading`

    def __init__(self, duck: Duck, home: Home, manifest: Manifest, as_of: datetime, hidden: Sequence[int] = ()) -> None:
        super().__init__(duck, home, manifest.segments, hidden)
        self.lake, self.checkpoint, self.as_of = manifest.lake, manifest.checkpoint, as_of


@contextmanager
def reading(connection: Connection, folder: Folder, caps: Caps, *, with_private: bool = False) -> Iterator[LakeReader]:
    """Raises PastCap if the queries in the block take too long or too much.

    No file in the data folder is swept until it ends. One in S3 can be, before it is fetched: that is LakeUnavailable.

    Games with a private card set are left out, unless `with_private`: for an admin, or for one app's own games.
    """
    with ExitStack() as stack:
        manifest, as_of = _pin(stack, connection, folder)
        storage = storage_of(connection, folder)
        home = stack.enter_context(storage.home(manifest.lake))
        duck = stack.enter_context(open_duck(stack.enter_context(folder.scratch()), caps.memory_mb, caps.threads))
        stack.enter_context(capped(duck, caps))
        hidden = () if with_private else private_game_numbers(connection)
        reader = LakeReader(duck, home, manifest, as_of, hidden)
        reader.storage = storage
        yield reader


def private_game_numbers(connection: Connection) -> list[int]:
    """Postgres says which they are, since a set can be published after its games have come into the lake."""
    [(numbers,)] = connection.execute(sql.read("lake/private_games")).fetchall()
    return list(map(int, numbers.split(","))) if numbers else []


def _pin(stack: ExitStack, connection: Connection, folder: Folder) -> tuple[Manifest, datetime]:
    storage = storage_of(connection, folder)
    for _ in range(_PIN_ATTEMPTS):  # a merge or a rebuild can come between reading the manifest and pinning
        manifest = storage.current()
        if manifest is None or manifest.caught_up_at is None:
            continue
        if folder.shared:
            return manifest, manifest.caught_up_at.astimezone(UTC)
        _allow_open_files(len(manifest.segments) + 256)
        with ExitStack() as pins, suppress(FileNotFoundError):
            for segment in manifest.segments:
                pins.enter_context(pinned(folder.path / manifest.lake / segment.name))
            if storage.is_whole(manifest):
                stack.enter_context(pins.pop_all())
                return manifest, manifest.caught_up_at.astimezone(UTC)
    raise LakeUnavailable("The lake is still being built from the log.")


def _allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))


@contextmanager
def capped(duck: Duck, caps: Caps) -> Iterator[None]:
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
