"""One Postgres and one server for a session. Tests keep apart by each using an app of its own."""

import gc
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
SLOW_FOLDERS = ("tests/faults/", "tests/web/", "tests/service/cluster/", "tests/benchmarks/", "tests/clients/")
QUICK_FOLDERS = ("tests/domain/", "tests/golden/", "docs/")


@pytest.hookimpl(tryfirst=True)  # so that --random-order has the last word
def pytest_collection_modifyitems(items):
    """Long files go first and short ones last, so that the workers end together."""
    items.sort(key=lambda item: item.nodeid.startswith(QUICK_FOLDERS) - item.nodeid.startswith(SLOW_FOLDERS))


def pytest_collection_finish():
    """Games make many small objects, and each collection would walk every module and test again."""
    gc.freeze()
    gc.set_threshold(20_000)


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
def starting(cluster, tmp_path_factory):
    """`running_server`, on an empty database and a new folder unless given them.

    Its lake catches up only when a request needs that, which saves work and makes a stale read fail every time.
    """

    def start(*arguments, database_url=None, data_dir=None, **settings):
        where = database_url or fresh_database(cluster), data_dir or tmp_path_factory.mktemp("data")
        return running_server(*where, *arguments, **{"lake_interval_s": 3600} | settings)

    return start


@pytest.fixture(scope="session")
def server(starting):
    with starting(heartbeat_s=0.3) as running:
        yield running


@pytest.fixture(scope="module")
def own_server(starting):
    """For a module that damages the log, or acts as an admin on everything."""
    with starting() as running:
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
def start_server(starting):
    """Starts a further server, as `starting` does, for one test. It takes a second or two."""
    with ExitStack() as stack:
        yield lambda *arguments, **settings: stack.enter_context(starting(*arguments, **settings))
