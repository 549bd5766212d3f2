"""What the rows share: one Postgres, the servers that run on it, and the wait for quiet between rounds."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.benchmarks.speed.load import Invalid
from tests.benchmarks.speed.machine import cpu_s, tree
from tests.support.server import ROOT, environment, running_server

QUIET_WINDOW_S = 0.1
MAX_SETTLE_S = 15
MAX_LAKE_WAIT_S = 120


def say(text):
    print(f"{time.strftime('%H:%M:%S')} {text}", file=sys.stderr, flush=True)


def query(url, statement, parameters=None):
    """The first value that it returns, if any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters)
        row = cursor.fetchone() if cursor.description else None
        return row and row[0]


def lake_is_behind(url):
    checkpoint = "SELECT coalesce(max(checkpoint), 0) FROM lakes"
    return query(url, f"SELECT EXISTS (SELECT FROM summaries WHERE changed > ({checkpoint}))")


def wait_for_lake(url):
    """Until the server's projector has taken in every change, which also shows that it is on."""
    deadline = time.monotonic() + MAX_LAKE_WAIT_S
    while lake_is_behind(url):
        if time.monotonic() > deadline:
            raise Invalid(f"The lake did not catch up within {MAX_LAKE_WAIT_S} s.")
        time.sleep(2 * QUIET_WINDOW_S)


def signal_reviews(number, *server_pids):
    for pid in tree(*server_pids):
        with suppress(OSError):
            if b"\0lane=reviews\0" in Path(f"/proc/{pid}/cmdline").read_bytes():
                os.kill(pid, number)


class Bench:
    def __init__(self, options, url, scratch):
        self.options, self.url, self.scratch = options, url, scratch
        pid_file = query(url, "SELECT pg_read_file('postmaster.pid')")
        self.postgres_pid = int(pid_file.split()[0])
        self.server_pids = []

    def database(self, name, keep=False):
        name = f"speed_{name}"
        if not keep:
            query(self.url, f"DROP DATABASE IF EXISTS {name}")
        if not query(self.url, "SELECT true FROM pg_database WHERE datname = %s", [name]):
            query(self.url, f"CREATE DATABASE {name} TEMPLATE template0")
        return urlsplit(self.url)._replace(path=f"/{name}").geturl()

    def data_dir(self, name):
        return Path(self.scratch, name)

    @contextmanager
    def product(self, name, database_url, checkout=ROOT):
        """`tablelog serve` with default settings. Yields its process id and port."""
        defaults = {"review_share": 0 if self.options.no_reviews else None, "send_webhooks": None}
        with (
            running_server(database_url, self.data_dir(name), checkout=checkout, **defaults) as server,
            self._counted(server.process.pid),
        ):
            try:
                yield server.process.pid, urlsplit(server.url).port
            except Invalid as error:
                error.add_note(server.log()[-2000:])
                raise

    @contextmanager
    def baseline(self, app, database_url, tuning=None):
        """One of `baselines`, under the product's own uvicorn options. Yields its process id and port."""
        command = [sys.executable, "-m", "tests.benchmarks.speed.baselines", app]
        settings = environment(database_url=database_url, data_dir=self.scratch, port=0)
        settings["SPEED_TUNING"] = json.dumps(tuning)
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = re.search(r"http://[\d.]+:(\d+)", process.stdout.readline())
                if not address:
                    raise Invalid(f"The baseline {app} did not start.")
                with self._counted(process.pid):
                    yield process.pid, int(address[1])
            finally:
                process.terminate()

    @contextmanager
    def _counted(self, pid):
        self.server_pids.append(pid)
        try:
            yield
        finally:
            self.server_pids.remove(pid)
            signal_reviews(signal.SIGCONT, pid)

    def settle(self, *next_pids):
        """Wait until the servers and Postgres are nearly idle, so that no side pays for another's leftover work.

        Reviews never run out, so they are paused, and only those of the servers that are timed next go on.
        """
        pids, deadline = [self.postgres_pid, *self.server_pids], time.monotonic() + MAX_SETTLE_S
        while (started := time.monotonic()) < deadline:
            signal_reviews(signal.SIGSTOP, *self.server_pids)
            before = cpu_s(*pids)
            time.sleep(QUIET_WINDOW_S)
            if cpu_s(*pids) - before < (time.monotonic() - started) / 4:
                break
        signal_reviews(signal.SIGCONT, *next_pids)
