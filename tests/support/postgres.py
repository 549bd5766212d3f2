"""A real Postgres for tests: one cluster for a session, and an empty database in it for each test."""

import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from service.postgres.embedded import own_postgres


@contextmanager
def temporary_cluster():
    """Yield the URL of a new cluster, and stop and delete it afterwards."""
    with tempfile.TemporaryDirectory(prefix="tablelog-test-") as folder, own_postgres(Path(folder)) as url:
        yield url


def fresh_database(url):
    """Create an empty database in the cluster at `url`, and return its URL."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0")
    return urlsplit(url)._replace(path=f"/{name}").geturl()
