"""Sharing one Postgres among tablelog processes: the first starts it, all watch it, the last stops it."""

import fcntl
import logging
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs

from service.postgres.binaries import INSTALL_TIMEOUT_S
from service.postgres.cluster import OPEN_FILES, SOCKET_NAME, START_TIMEOUT_S, Cluster
from service.postgres.errors import PostgresUnavailable
from service.postgres.locks import exclusive, lock_file, try_lock

__all__ = ["PostgresUnavailable", "default_data_dir", "own_postgres"]

logger = logging.getLogger("tablelog.postgres")

TURN_TIMEOUT_S = INSTALL_TIMEOUT_S + 2 * START_TIMEOUT_S
WATCH_EVERY_S = 0.2
MAX_RETRY_PAUSE_S = 5.0
MAX_SOCKET_PATH_BYTES = 103  # macOS; Linux allows 107


def default_data_dir() -> Path:
    if os.geteuid() == 0 and not OPEN_FILES.is_dir():
        return Path("/var/lib/tablelog")  # here Postgres's user has no way into root's home
    return platformdirs.user_data_path("tablelog")


@contextmanager
def own_postgres(data_dir: Path) -> Iterator[str]:
    """Yield the URL of the database in `data_dir`, which is kept running until the block ends."""
    with ExitStack() as stack:
        try:
            home = data_dir.expanduser().resolve() / "postgres"
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            cluster = Cluster(home, stack.enter_context(_short_name(home / "cluster")))
            users = stack.enter_context(lock_file(home / "users.lock"))
            # Joining, restarting and leaving take turns, so nobody joins a server that is being stopped.
            turn = home / "turn.lock"
            leaving = threading.Event()
            with exclusive(turn, TURN_TIMEOUT_S):
                fcntl.flock(users, fcntl.LOCK_SH)
                stack.callback(_leave, cluster, turn, users)
                cluster.ensure_running(leaving)
                cluster.ensure_database()
        except OSError as error:
            raise PostgresUnavailable(f"Cannot run Postgres in {data_dir}: {error}") from None
        watchdog = threading.Thread(target=_watch, args=(cluster, turn, leaving), name="postgres-watchdog", daemon=True)
        watchdog.start()
        stack.callback(watchdog.join)
        stack.callback(leaving.set)
        yield cluster.url()


def _leave(cluster: Cluster, turn: Path, users: int) -> None:
    if not turn.parent.exists():
        return  # the data folder was deleted; Postgres notices that and stops by itself
    with exclusive(turn, TURN_TIMEOUT_S):
        try:
            if try_lock(users):
                cluster.stop()
        finally:
            # Within our turn, or of two that leave together each could see the other and leave it running.
            fcntl.flock(users, fcntl.LOCK_UN)


def _watch(cluster: Cluster, turn: Path, leaving: threading.Event) -> None:
    pause_s = WATCH_EVERY_S
    while not leaving.wait(pause_s):
        try:
            cluster.trim_log()
            # A cluster that has vanished is not replaced by an empty one under a running server.
            if not cluster.seems_alive() and cluster.folder.exists():
                logger.warning("Postgres has stopped; starting it again.")
                with exclusive(turn, TURN_TIMEOUT_S):
                    cluster.ensure_running(leaving)
            pause_s = WATCH_EVERY_S
        except (PostgresUnavailable, OSError) as error:
            pause_s = min(2 * pause_s, MAX_RETRY_PAUSE_S)
            logger.error("Could not restart Postgres; trying again in %.1f s. %s", pause_s, error)


@contextmanager
def _short_name(folder: Path) -> Iterator[Path]:
    """The folder, or a private link to it if libpq could not use its path: a comma separates hosts."""

    def usable(path: Path) -> bool:
        name = str(path / SOCKET_NAME)
        return name.isprintable() and "," not in name and len(os.fsencode(name)) <= MAX_SOCKET_PATH_BYTES

    if usable(folder):
        yield folder
        return
    parent = None if usable(Path(tempfile.gettempdir(), "tablelog-12345678", "link")) else "/tmp"
    with tempfile.TemporaryDirectory(prefix="tablelog-", dir=parent) as private:
        link = Path(private, "link")
        link.symlink_to(folder)
        yield link
