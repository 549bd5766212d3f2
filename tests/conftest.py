"""One Postgres and one server for a session. Tests keep apart by each using an app of its own."""

from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.postgres import fresh_database, temporary_cluster  # noqa: E402
from tests.support.server import running_server  # noqa: E402

LONG = [line for line in (Path(__file__).parent / "long.txt").read_text().splitlines() if line.startswith("tests/")]


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests that tests/long.txt lists")


def pytest_collection_modifyitems(config, items):
    if config.getoption("long") or config.getoption("keyword") or config.args_source is config.ArgsSource.ARGS:
        return
    long = {item for item in items if item.nodeid.startswith(tuple(LONG))}
    if stale := [line for line in LONG if not any(item.nodeid.startswith(line) for item in long)]:
        raise pytest.UsageError(f"tests/long.txt lists tests that do not exist: {stale}")
    config.hook.pytest_deselected(items=list(long))
    items[:] = [item for item in items if item not in long]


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
