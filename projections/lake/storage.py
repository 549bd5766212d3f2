"""Where lakes are kept: in the data folder, or in S3. Which one is in use, who may write, and what may be deleted."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from hashlib import sha256

import psycopg

from projections import sql
from projections.lake import manifest as manifests
from projections.lake.bucket import Bucket
from projections.lake.copies import Cache
from projections.lake.folder import WRITE_WAIT_S, Folder, LakeUnavailable, Shared, make_pinnable, pinned
from projections.lake.homes import Home, bucket_home
from projections.lake.manifest import Manifest
from projections.lake.source import Connection, connect
from projections.lake.sum_files import SumFiles

LOCK_SILENCE_S = 60.0  # after which Postgres frees the lock of a holder that has vanished
_POLL_S = 0.05


def storage_of(connection: Connection, folder: Folder) -> "Storage":
    return SharedStorage(connection, folder, folder.shared) if folder.shared else Storage(connection, folder)


def cache_of(folder: Folder) -> Cache:
    return Cache(folder.path / "cache", folder.shared.cache_mb * 10**6 if folder.shared else 0)


class Storage:
    """In the data folder, under its file locks."""

    def __init__(self, connection: Connection, folder: Folder) -> None:
        self._connection, self._folder = connection, folder
        self.sums = SumFiles(folder)

    def writing(self) -> AbstractContextManager[None]:
        """Held by whoever changes the current lake, or sweeps."""
        return self._folder.writing()

    def current(self) -> Manifest | None:
        return manifests.load(self._connection, self._folder.current(), self._folder.url)

    def live_segments(self) -> set[str]:
        manifest = self.current()
        return manifest.names() if manifest else set()

    def is_whole(self, manifest: Manifest) -> bool:
        return manifests.is_whole(self._folder, manifest)

    def create(self) -> Manifest:
        manifest = manifests.create(self._connection)
        make_pinnable(self._folder.path / manifest.lake)
        return manifest

    def building(self, lake: str) -> AbstractContextManager[object]:
        """Keeps a lake that is not yet the current one from being swept."""
        return pinned(self._folder.path / lake)

    def make_current(self, lake: str) -> None:
        self._folder.make_current(lake)

    def address(self, lake: str) -> str:
        return str(self._folder.path / lake)

    def home(self, lake: str) -> AbstractContextManager[Home]:
        return nullcontext(Home(self._folder.path / lake))

    def sweep(self, manifest: Manifest) -> tuple[Manifest, bool]:
        """Delete what the current lake does not name. The manifest to go on from, and whether all of that has gone."""
        self.sums.keep_only(manifest.names())
        own = self._folder.sweep(manifest.lake, manifest.names())
        return manifest, all([own, self._sweep_folder(manifest.lake), cache_of(self._folder).keep_only(())])

    def _sweep_folder(self, keep: str | None) -> bool:
        clean = True
        for lake in self._folder.lakes():
            if lake != keep:
                if self._folder.remove_lake(lake):
                    self._connection.execute(sql.read("lake/forget"), (lake,))
                else:
                    clean = False
        self._folder.sweep_scratch()
        return clean


class SharedStorage(Storage):
    """In S3, under locks in Postgres. Such a lock can be lost unnoticed, so it only saves work.

    What keeps the lake whole is the manifest's revision. A sweep lists the files, then raises the revision, and only
    then deletes. So a writer whose new files were on that list can no longer commit them.
    """

    def __init__(self, connection: Connection, folder: Folder, shared: Shared) -> None:
        super().__init__(connection, folder)
        self._shared = shared

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._folder.writing(), self._locked(self._shared.url, WRITE_WAIT_S) as held:
            if not held:
                raise LakeUnavailable(f"Another server has been writing the lake for {WRITE_WAIT_S:.0f} s.")
            yield

    def is_whole(self, manifest: Manifest) -> bool:
        return _sizes(manifest).items() <= Bucket(self._shared.url).sizes().items()

    def create(self) -> Manifest:
        return manifests.create(self._connection)

    def building(self, lake: str) -> AbstractContextManager[object]:
        return self._locked(lake)

    def make_current(self, lake: str) -> None:
        with self._connection.transaction():
            self._connection.execute(sql.read("lake/forget_by_url"), (self._shared.url,))
            named = self._connection.execute(sql.read("lake/set_url"), (self._shared.url, lake))
            if not named.rowcount:
                raise LakeUnavailable("The new lake was swept away, since its builder lost its hold on the database.")

    def address(self, lake: str) -> str:
        return f"{self._shared.url}/{lake}"

    def home(self, lake: str) -> AbstractContextManager[Home]:
        return bucket_home(self.address(lake), cache_of(self._folder))

    def sweep(self, manifest: Manifest) -> tuple[Manifest, bool]:
        self.sums.keep_only(manifest.names())
        bucket = Bucket(self._shared.url)
        unwanted = bucket.sizes().keys() - _sizes(manifest).keys()
        lakes = {key.partition("/")[0] for key in unwanted}
        if manifest.lake in lakes:
            manifest = manifests.commit(self._connection, manifest)
        spared = {lake for lake in lakes if lake != manifest.lake and not self._drop(lake)}
        deleted = False
        with suppress(LakeUnavailable):  # it is logged, and the next pass tries again; new games need not wait for it
            bucket.delete([key for key in unwanted if key.partition("/")[0] not in spared])
            deleted = True
        here = [self._sweep_folder(None), cache_of(self._folder).keep_only(manifest.names())]
        return manifest, all(here) and deleted and not spared

    def _drop(self, lake: str) -> bool:
        """True if it has no manifest any more, so that nobody can commit to it."""
        with self._locked(lake) as held:
            if held:
                self._connection.execute(sql.read("lake/forget_local"), (lake,))
        return not self._connection.execute(sql.read("lake/find"), (lake,)).rowcount

    @contextmanager
    def _locked(self, name: str, wait_s: float = 0.0) -> Iterator[bool]:
        """A transaction's lock, on a connection of its own. A session's lock would not work behind PgBouncer."""
        key = int.from_bytes(sha256(f"lake {name}".encode()).digest()[:8], "big", signed=True)
        deadline = time.monotonic() + wait_s
        with closing(connect(self._shared.database_url)) as holder:
            while True:
                holder.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
                [(held,)] = holder.execute(sql.read("lake/try_lock"), (key,)).fetchall()
                if held or time.monotonic() >= deadline:
                    break
                holder.execute("ROLLBACK")
                time.sleep(_POLL_S)
            holder.execute(sql.read("lake/hold_lock"), (f"{LOCK_SILENCE_S}s",))
            with _kept_alive(holder):
                yield held
            with suppress(psycopg.Error):  # the lock has gone with its connection
                holder.execute("ROLLBACK")


@contextmanager
def _kept_alive(holder: Connection) -> Iterator[None]:
    """By statements, since TCP's keepalives would reach only as far as PgBouncer."""
    done = threading.Event()

    def beat() -> None:
        with suppress(psycopg.Error):
            while not done.wait(LOCK_SILENCE_S / 6):
                holder.execute("SELECT")

    beating = threading.Thread(target=beat, daemon=True)
    beating.start()
    try:
        yield
    finally:
        done.set()
        beating.join()


def _sizes(manifest: Manifest) -> dict[str, int]:
    return {
        f"{manifest.lake}/{segment.name}/{table}.parquet": size
        for segment in manifest.segments
        for table, size in segment.sizes.items()
    }
