"""One Postgres cluster on disk: making it, starting it and stopping it.

Every Postgres process inherits the lock on `server.lock`. It is therefore held exactly as long as any of
them lives, which a process id in a file cannot tell: ids are reused.
"""

import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psycopg
from psycopg import pq

from projections import sql
from service.postgres.account import Account, account_for
from service.postgres.binaries import find_server
from service.postgres.errors import PostgresUnavailable, last_lines
from service.postgres.locks import POLL_S, exclusive, is_held, lock_file, try_lock

ROLE = DATABASE = "tablelog"
PORT = 5432  # only a part of the socket's name: nothing listens on TCP
SOCKET_NAME = f".s.PGSQL.{PORT}"
OPEN_FILES = Path("/proc/self/fd")
START_TIMEOUT_S = 300  # recovery after a crash may have a gigabyte of WAL to replay
STOP_TIMEOUT_S = 60
MAX_LOG_BYTES = 8 << 20

# Given on the command line, where no configuration file can weaken them.
FIXED_SETTINGS = {
    "listen_addresses": "",
    "port": str(PORT),
    "unix_socket_directories": ".",  # the cluster's folder, by a name that is never too long
    "fsync": "on",
    "synchronous_commit": "on",
    "full_page_writes": "on",
}
if sys.platform == "darwin":  # where a plain fsync leaves the data in the drive's cache
    FIXED_SETTINGS["wal_sync_method"] = "fsync_writethrough"
# Written to a new cluster's postgresql.conf, where an operator can tune them.
FIRST_SETTINGS = """
# tablelog's choices
max_connections = 200
shared_buffers = 128MB
jit = off
log_checkpoints = off
log_error_verbosity = terse  # an error's details can quote a row, and so a player's name
"""


class Cluster:
    def __init__(self, home: Path, socket_folder: Path) -> None:
        self.folder = home / "cluster"
        self._socket_folder = socket_folder
        self._server_lock = home / "server.lock"
        self._log = home / "postgres.log"
        self._pid: int | None = None

    def url(self, database: str = DATABASE) -> str:
        host = quote(os.fsencode(self._socket_folder), safe="/")
        # The last two outrank PGHOSTADDR and PGCHANNELBINDING, which may be set for some other server.
        return f"postgresql://{ROLE}@/{database}?host={host}&port={PORT}&hostaddr=&channel_binding=disable"

    def seems_alive(self) -> bool:
        """A check cheap enough to repeat: it makes no connection."""
        if not is_held(self._server_lock):
            return False
        try:
            if self._pid:
                os.kill(self._pid, 0)
        except OSError:
            return False
        return True

    def ensure_running(self, cancelled: threading.Event) -> None:
        """Bring it from any state to accepting connections. One caller at a time."""
        if not self.folder.exists():
            self._create()
        ours: subprocess.Popen[bytes] | None = None
        deadline = time.monotonic() + START_TIMEOUT_S
        probe = f"{self.url('postgres')}&connect_timeout=5".encode()
        while (answer := pq.PGconn.ping(probe)) != pq.Ping.OK:
            if answer == pq.Ping.NO_ATTEMPT:
                reason = pq.PGconn.connect_start(probe).get_error_message()
                raise PostgresUnavailable(f"Check the PG... environment variables: {reason}")
            if ours is None:
                ours = self._start_unless_busy()
            elif ours.returncode is not None:
                raise self._failure("Postgres stopped as it was starting")
            if time.monotonic() > deadline:
                raise self._failure(f"Postgres did not accept connections within {START_TIMEOUT_S} s")
            if cancelled.wait(POLL_S):
                return
        self._pid = self._listener_pid()

    def ensure_database(self) -> None:
        try:
            with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
                if not connection.execute(sql.read("operations/find_database"), [DATABASE]).rowcount:
                    connection.execute(f"CREATE DATABASE {DATABASE}")
        except psycopg.Error as error:
            raise self._failure(f"Postgres is running but cannot be used: {error}") from None

    def stop(self) -> None:
        """A fast shutdown; if that hangs, an immediate one, from which the next start recovers."""
        for request in (signal.SIGINT, signal.SIGQUIT):
            deadline = time.monotonic() + STOP_TIMEOUT_S
            asked = False
            while time.monotonic() < deadline:
                if not is_held(self._server_lock):
                    return
                if not asked and (pid := self._listener_pid()):
                    with suppress(ProcessLookupError):
                        os.kill(pid, request)
                    asked = True
                self._end_leftover_backends()
                time.sleep(POLL_S)
        raise self._failure("Postgres did not stop")

    def trim_log(self) -> None:
        with suppress(OSError):  # a full disk must not keep Postgres from being watched
            if self._log.stat().st_size > MAX_LOG_BYTES:
                shutil.copy(self._log, self._log.with_suffix(".log.1"))
                os.truncate(self._log, 0)

    def _create(self) -> None:
        """Made under another name and renamed, so the cluster is either whole or absent."""
        account = account_for(self.folder)
        programs = find_server(account, None)
        draft = self.folder.with_name("cluster.new")
        with exclusive(self._server_lock, START_TIMEOUT_S) as lock:
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(mode=0o700)
            account.take(draft)
            # The C locale sorts the same after any upgrade of the system, so indexes stay valid.
            options = ["--encoding=UTF8", "--locale=C", "--data-checksums", "--auth-local=trust"]
            options += ["--auth-host=reject", f"--username={ROLE}", "--no-instructions"]
            process = self._spawn(account, programs / "initdb", draft, options, lock)
            try:
                process.wait(START_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
            if process.wait() != 0:
                raise self._failure("Could not create a Postgres cluster")
            with (draft / "postgresql.conf").open("a") as configuration:
                configuration.write(FIRST_SETTINGS)
                configuration.flush()
                os.fsync(configuration.fileno())
            draft.rename(self.folder)
            # A rename lost to a power cut would have the next start discard the cluster as a draft.
            for folder in self.folder.parents[:2]:
                with _opened(folder) as descriptor:
                    os.fsync(descriptor)

    def _start_unless_busy(self) -> subprocess.Popen[bytes] | None:
        with lock_file(self._server_lock) as lock:
            if not try_lock(lock):
                self._end_leftover_backends()
                return None
            account = account_for(self.folder)
            programs = find_server(account, self._major())
            account.take(self.folder)
            self.folder.chmod(0o700)  # a copy may have lost its mode
            (self.folder / f"{SOCKET_NAME}.lock").unlink(missing_ok=True)
            if not (stale_pid := self._recorded_pid()):
                (self.folder / "postmaster.pid").unlink(missing_ok=True)  # cut off as it was written
            settings = {**FIXED_SETTINGS, "cluster_name": self._name()}
            options = [f"--{name}={value}" for name, value in settings.items()]
            # Postgres disregards a pid file that names its "grandparent", which covers a reused id. Unlike
            # deleting the file, this keeps its check for a server that someone started without us.
            process = self._spawn(
                account, programs / "postgres", self.folder, options, lock, PG_GRANDPARENT_PID=str(stale_pid)
            )
        threading.Thread(target=process.wait, name="postgres-reaper", daemon=True).start()
        return process

    def _spawn(
        self, account: Account, program: Path, folder: Path, options: list[str], lock: int, **env: str
    ) -> subprocess.Popen[bytes]:
        with _opened(folder) as descriptor, open(self._log, "ab", opener=_private) as log:
            path = folder
            if not account.is_ours and OPEN_FILES.is_dir():
                # The way in through an open descriptor passes none of the folders above, so root's can stay
                # closed, and Postgres needs no privilege.
                path = OPEN_FILES / str(descriptor)
            elif not account.is_ours:
                folder.parent.chmod(0o711)
            return account.spawn([program, "-D", path, *options], log, [lock, descriptor], **env)

    def _major(self) -> int:
        try:
            return int((self.folder / "PG_VERSION").read_text())
        except (FileNotFoundError, ValueError):
            raise PostgresUnavailable(
                f"{self.folder} is not a whole Postgres cluster: its PG_VERSION is missing or damaged. "
                "It was left as it is."
            ) from None

    def _name(self) -> str:
        identity = self.folder.stat()
        return f"tablelog-{identity.st_dev}-{identity.st_ino}"

    def _recorded_pid(self) -> int:
        try:
            return abs(int((self.folder / "postmaster.pid").read_bytes().split(b"\n")[0]))
        except (FileNotFoundError, ValueError):
            return 0

    def _knock(self) -> int:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(5)
            client.connect(os.fsencode(self._socket_folder / SOCKET_NAME))
            if sys.platform != "linux":
                return self._recorded_pid()
            # The kernel gives the id as this container knows it, or 0 for a process in another.
            pid: int = struct.unpack("3i", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
            return pid

    def _listener_pid(self) -> int | None:
        try:
            return self._knock() or None
        except OSError:
            return None

    def _end_leftover_backends(self) -> None:
        """A backend busy with a query outlives a killed postmaster, and keeps a new one from starting."""
        try:
            self._knock()
        except ConnectionRefusedError:
            title = f"postgres: {self._name()}: ".encode()
            for pid in filter(str.isdigit, os.listdir("/proc") if OPEN_FILES.is_dir() else []):
                with suppress(OSError):
                    if Path("/proc", pid, "cmdline").read_bytes().startswith(title):
                        os.kill(int(pid), signal.SIGKILL)
        except OSError:
            return

    def _failure(self, what: str) -> PostgresUnavailable:
        tail = b""
        with suppress(OSError), self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - 8192))
            tail = log.read()
        return PostgresUnavailable(f"{what}. The end of {self._log}:\n{last_lines(tail)}")


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
