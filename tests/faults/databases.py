"""A Postgres at one of two addresses, which can fail over to a synchronous standby at the other."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict

from service.postgres.embedded import own_postgres
from tests.support.proxy import Proxy
from tests.support.standby import standby_of
from tests.support.watching import children, eventually


class Databases:
    """`url` names both addresses, as a deployment's would. `proxy` is the primary's; nothing answers at the other."""

    def __init__(self, stack):
        self._machine = stack.enter_context(ExitStack())
        folder = self._machine.enter_context(tempfile.TemporaryDirectory(prefix="tablelog-primary-"))
        self._direct = self._machine.enter_context(own_postgres(Path(folder)))
        self.proxy, self._spare = (stack.enter_context(Proxy.to_postgres(self._direct)) for _ in range(2))
        self._spare.refusing = True
        self.url = self.proxy.url.replace("@", f"@127.0.0.1:{self._spare.port},")

    def processes(self):
        leader = int((_folder(self._direct) / "postmaster.pid").read_text().split()[0])
        return [leader, *children(leader)]

    def fail_over(self, at_a_commit, kill):
        """The primary is lost with its disk in the middle of a commit, and its standby is promoted."""
        with ExitStack() as next_machine:
            standby = next_machine.enter_context(standby_of(self._direct))
            self._spare.target, self._spare.refusing = _socket(standby), False
            self._wait_for_standbys()
            doomed, home = self.processes(), _folder(self._direct).parent

            def lose_the_primary():
                home.rename(home.with_name("lost"))  # or its watchdog would start it again
                kill(*doomed)

            at_a_commit(lose_the_primary)
            self.proxy.refusing = True
            with psycopg.connect(standby, autocommit=True) as connection:
                assert connection.execute("SELECT pg_promote()").fetchone() == (True,)
            self._machine.close()
            self._machine.push(next_machine.pop_all())
        self._direct, self.proxy, self._spare = standby, self._spare, self.proxy

    def _wait_for_standbys(self):
        """From now on a commit is acknowledged only when the standby has it, and with it all that came before."""
        with psycopg.connect(self._direct, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            connection.execute("SELECT pg_reload_conf()")
            in_step = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming'"
            eventually(lambda: connection.execute(in_step).rowcount, "a synchronous standby")
            written = connection.execute("SELECT pg_current_wal_lsn()").fetchone()
            flushed = "SELECT FROM pg_stat_replication WHERE flush_lsn > %s"
            eventually(lambda: connection.execute(flushed, written).rowcount, "the standby to follow")


def _folder(url):
    return Path(conninfo_to_dict(url)["host"])


def _socket(url):
    return f"{_folder(url)}/.s.PGSQL.{conninfo_to_dict(url)['port']}"
