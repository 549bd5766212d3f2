"""One Postgres and one server for a session. Tests keep apart by each using an app of its own."""

import os
import tempfile
from contextlib import ExitStack

import psycopg
import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.postgres import fresh_database, temporary_cluster  # noqa: E402
from tests.support.server import running_server  # noqa: E402

MEMORY_DISK = "/dev/shm"
MIN_FREE_BYTES = 6 * 2**30


def pytest_configure(config):
    """Temporary files go in memory where there is room, since Postgres would mostly wait for the disk to flush."""
    if "TMPDIR" in os.environ or not os.access(MEMORY_DISK, os.W_OK):
        return
    disk = os.statvfs(MEMORY_DISK)
    if disk.f_bavail * disk.f_frsize >= MIN_FREE_BYTES and not disk.f_flag & os.ST_NOEXEC:
        folder = tempfile.TemporaryDirectory(prefix="", dir=MEMORY_DISK, ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        os.chmod(folder.name, 0o1777)  # as /tmp is: Postgres may run as another user
        os.environ["TMPDIR"] = tempfile.tempdir = folder.name


@pytest.fixture(scope="session")
def cluster():
    with temporary_cluster() as url:
        yield url


@pytest.fixture(scope="session")
def server(cluster, tmp_path_factory):
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), heartbeat_s=0.3) as running:
        yield running


@pytest.fixture
def app(server):
    """A client with the key of a new app."""
    return server.admin.new_key("app")


@pytest.fixture
def database(server):
    """A connection to the shared server's database."""
    with psycopg.connect(server.database_url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def start_server(cluster, tmp_path_factory):
    """Starts a further server, on an empty database unless given one. It takes a second or two."""
    with ExitStack() as stack:

        def start(*arguments, database_url=None, data_dir=None, **settings):
            where = database_url or fresh_database(cluster), data_dir or tmp_path_factory.mktemp("data")
            return stack.enter_context(running_server(*where, *arguments, **settings))

        yield start
