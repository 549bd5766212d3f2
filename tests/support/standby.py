"""A real streaming standby of one of tablelog's own clusters."""

import subprocess
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from service.postgres.binaries import find_program
from service.postgres.embedded import own_postgres
from tests.support.proxy import Proxy
from tests.support.watching import eventually


@contextmanager
def standby_of(url, link=None):
    """Yield the URL of the same database on it. `link` is a proxy to the primary, for a test that cuts it."""
    with psycopg.connect(url) as connection:
        program = find_program("pg_basebackup", at_least=connection.info.server_version // 10_000)
    with tempfile.TemporaryDirectory(prefix="tablelog-standby-") as folder:
        cluster = Path(folder, "postgres", "cluster")
        cluster.parent.mkdir()
        subprocess.run([program, "--dbname", url, "--pgdata", cluster, "--checkpoint=fast", "--no-sync"], check=True)
        (cluster / "standby.signal").touch()
        # Over loopback, as the standby's user may not enter the folder of the primary's socket.
        with nullcontext(link) if link else Proxy.to_postgres(url) as proxy:
            (cluster / "postgresql.auto.conf").write_text(f"primary_conninfo = '{proxy.url}'\n")
            with own_postgres(Path(folder)) as own:
                yield make_conninfo(url, host=conninfo_to_dict(own)["host"])


def caught_up(primary, standby):
    with psycopg.connect(primary) as ahead, psycopg.connect(standby, autocommit=True) as behind:
        written = ahead.execute("SELECT pg_current_wal_lsn()").fetchone()
        query = "SELECT FROM pg_last_wal_replay_lsn() replayed WHERE replayed >= %s"
        eventually(lambda: behind.execute(query, written).rowcount, "the standby")
