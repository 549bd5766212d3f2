"""Holding commits up inside Postgres, so that a test decides what happens meanwhile."""

import http.client
import json
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

from tests.support.watching import eventually


def waiting_commits(connection, count=1):
    """The ids of the backends that wait for the append lock, once there are that many."""
    query = (
        "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
    return eventually(lambda: len(pids := [pid for (pid,) in connection.execute(query)]) >= count and pids, "a commit")


@contextmanager
def commits_held(database_url):
    """A commit gives up after five seconds of this."""
    with psycopg.connect(database_url) as connection:
        connection.execute("SELECT take_append_lock()")
        yield connection


class Sent:
    """A move that has been sent on a connection of its own, and whose answer can be read later."""

    def __init__(self, url, game, seat, move, key=None, **fields):
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        headers = {"Authorization": f"Bearer {game.seats[seat].credential}"} | ({"Idempotency-Key": key} if key else {})
        self.connection.request("POST", f"{game.path}/moves", json.dumps({"move": move, **fields}).encode(), headers)

    def fileno(self):
        return self.connection.sock.fileno()

    def answer(self):
        try:
            response = self.connection.getresponse()
            assert response.status not in (429, 503) or response.getheader("Retry-After")
            return response.status, json.loads(response.read())
        finally:
            self.connection.close()
