"""A Postgres at one of two addresses, which can fail over to a standby at the other."""

import os
import signal
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict

from service.postgres.embedded import own_postgres
from tests.support.proxy import Proxy
from tests.support.standby import caught_up, standby_of
from tests.support.watching import children, eventually


class Databases:
    """`url` names both addresses, as a deployment's would. `proxy` is the primary's; nothing answers at the other."""

    def __init__(self, stack):
        self._machine = stack.enter_context(ExitStack())
        self._next_machine = stack.enter_context(ExitStack())
        folder = self._machine.enter_context(tempfile.TemporaryDirectory(prefix="tablelog-primary-"))
        self.direct = self._machine.enter_context(own_postgres(Path(folder)))
        self.proxy, self._spare = (stack.enter_context(Proxy.to_postgres(self.direct)) for _ in range(2))
        self._spare.refusing = True
        self.url = self.proxy.url.replace("@", f"@127.0.0.1:{self._spare.port},")

    def processes(self):
        leader = int((_folder(self.direct) / "postmaster.pid").read_text().split()[0])
        return [leader, *children(leader)]

    def add_standby(self, synchronous=True):
        self._link = self._next_machine.enter_context(Proxy.to_postgres(self.direct))
        self._standby = self._next_machine.enter_context(standby_of(self.direct, self._link))
        self._spare.target, self._spare.refusing = _socket(self._standby), False
        if synchronous:
            self._wait_for_standbys()

    def cut_off_standby(self):
        """It has all that was committed so far, and gets nothing more."""
        caught_up(self.direct, self._standby)
        self._link.refusing = True
        self._link.cut_all()
        with psycopg.connect(self.direct, autocommit=True) as connection:
            eventually(lambda: not connection.execute("SELECT FROM pg_stat_replication").rowcount, "the cut")

    def reconnect_standby(self):
        self._link.refusing = False
        with psycopg.connect(self._standby, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET wal_retrieve_retry_interval = '100ms'")
            connection.execute("SELECT pg_reload_conf()")
        caught_up(self.direct, self._standby)

    @contextmanager
    def waits_cancelled(self):
        """Meanwhile each commit's wait for the standby is cancelled at once, as its timeout would later do."""
        done = threading.Event()

        def cancel():
            with psycopg.connect(self.direct, autocommit=True) as connection:
                while not done.wait(0.05):
                    connection.execute(
                        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
                    )

        with ThreadPoolExecutor(1) as threads:
            cancelling = threads.submit(cancel)
            try:
                yield
            finally:
                done.set()
            cancelling.result()

    def fail_over(self, when=lambda action: action()):
        """The primary is lost with its disk, and its standby is promoted."""
        doomed, home = self.processes(), _folder(self.direct).parent

        def lose_the_primary():
            home.rename(home.with_name("lost"))  # or its watchdog would start it again
            kill(*doomed)

        when(lose_the_primary)
        self.proxy.refusing = True
        with psycopg.connect(self._standby, autocommit=True) as connection:
            assert connection.execute("SELECT pg_promote()").fetchone() == (True,)
        self._machine.close()
        self._machine.push(self._next_machine.pop_all())
        self.direct, self.proxy, self._spare = self._standby, self._spare, self.proxy

    def _wait_for_standbys(self):
        """From now on a commit is acknowledged only when the standby has it, and with it all that came before."""
        with psycopg.connect(self.direct, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            connection.execute("SELECT pg_reload_conf()")
            in_step = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming'"
            eventually(lambda: connection.execute(in_step).rowcount, "a synchronous standby")
            written = connection.execute("SELECT pg_current_wal_lsn()").fetchone()
            flushed = "SELECT FROM pg_stat_replication WHERE flush_lsn > %s"
            eventually(lambda: connection.execute(flushed, written).rowcount, "the standby to follow")


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def _folder(url):
    return Path(conninfo_to_dict(url)["host"])


def _socket(url):
    return f"{_folder(url)}/.s.PGSQL.{conninfo_to_dict(url)['port']}"
