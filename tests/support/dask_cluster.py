"""A real Dask scheduler and its workers, each a process of its own, on the loopback address alone."""

import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.server import ROOT, environment
from tests.support.watching import eventually

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Dask's own command, which fails if it names any other address.
DASK = """
import sys

def loopback_only(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        assert arguments[1][0] in ("127.0.0.1", "::1"), f"{event} to {arguments[1]}"

sys.addaudithook(loopback_only)
from dask.__main__ import main
main()
"""


def free_ports(count):
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


class DaskCluster:
    """`folder` is the workers' temporary folder. A worker that is killed stays dead."""

    def __init__(self, folder, site=None):
        self._site = site
        [self._port] = free_ports(1)
        self.folder, self.address = folder, f"tcp://127.0.0.1:{self._port}"
        self.workers, self.client = [], None
        self.scheduler = self._start("scheduler", "--port", str(self._port))

    def ensure_workers(self, count=2):
        from distributed import Client

        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < count:
            self.workers.append(self._start("worker", self.address, "--nthreads", "1", "--no-nanny"))
        # A scheduler listens before it has finished starting, so wait until it has served a worker.
        eventually(lambda: self._is_alive() and "Registered to" in (self.folder / "log").read_text(), "the scheduler")
        self.client = self.client or Client(self.address, timeout=60, set_as_default=False)
        eventually(lambda: self._is_alive() and len(self.client.nthreads()) == count, "the workers")

    def tasks_done(self):
        """Of tablelog's, since the scheduler started."""

        def count(dask_scheduler):
            moves = dask_scheduler.transition_log
            return sum(str(each[0]).startswith("run_on_worker") and each[2] == "memory" for each in moves)

        return self.client.run_on_scheduler(count)

    def close(self):
        if self.client:
            self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    def _is_alive(self):
        assert all(each.poll() is None for each in (self.scheduler, *self.workers)), (self.folder / "log").read_text()
        return True

    def _start(self, *arguments):
        # Sampling stacks and the machine costs an idle worker more than these tests do.
        quiet = {
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
            "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
            "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "5s",
            "DASK_DISTRIBUTED__ADMIN__LOW_LEVEL_LOG_LENGTH": "100000",
        }
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-c", DASK, *arguments, *LOOPBACK],
                env=environment(self._site) | quiet | {"TMPDIR": str(self.folder)},
                cwd=ROOT,
                stdout=log,
                stderr=log,
            )


@contextmanager
def dask_cluster(workers=2, site=None):
    with tempfile.TemporaryDirectory() as folder:
        cluster = DaskCluster(Path(folder), site)
        try:
            cluster.ensure_workers(workers)
            yield cluster
        finally:
            cluster.close()
