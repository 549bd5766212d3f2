import uuid
from contextlib import closing

import psycopg
import pytest

from tests.support.logs import Log
from tests.support.postgres import fresh_database


@pytest.fixture(scope="session")
def empty_log_url(cluster):
    """Makes the URL of an empty schema, which costs far less than a database."""
    url = fresh_database(cluster)

    def make():
        schema = f"log_{uuid.uuid4().hex}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"

    return make


@pytest.fixture
def log(empty_log_url, tmp_path):
    """An empty log with a lake of its own, in a folder whose name DuckDB could take for a pattern or a partition."""
    with closing(Log(empty_log_url(), tmp_path / "game=1 [it's]" / "lake")) as opened:
        yield opened
