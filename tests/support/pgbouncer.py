"""A real PgBouncer in transaction mode, with fewer server connections than it has clients."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.proxy import Proxy
from tests.support.watching import eventually

CONFIGURATION = """
[databases]
{dbname} = host=127.0.0.1 port={postgres_port} user={user}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
; Whatever a client leaves in a session is wiped after each transaction, so relying on it fails every time.
server_reset_query = DISCARD ALL
server_reset_query_always = 1
"""


@contextmanager
def pgbouncer(database_url):
    """Yield the same database's URL by way of it."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("PgBouncer is not installed; `./run test` installs it.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    parts = conninfo_to_dict(database_url)
    # It will not run as root, and another user cannot reach the cluster's socket: hence the proxy.
    with Proxy.to_postgres(database_url) as proxy, tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pgbouncer.ini")
        file.write_text(CONFIGURATION.format(**parts | {"port": port, "postgres_port": proxy.port}))
        file.chmod(0o644)
        file.parent.chmod(0o755)
        url = f"postgresql://{parts['user']}@127.0.0.1:{port}/{parts['dbname']}"
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        with subprocess.Popen([program, "--quiet", *user, file]) as process:

            def answers():
                assert process.poll() is None, "PgBouncer did not start."
                with suppress(psycopg.OperationalError), psycopg.connect(url):
                    return True

            try:
                eventually(answers, "PgBouncer")
                yield url
            finally:
                process.kill()
