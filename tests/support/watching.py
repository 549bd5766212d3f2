"""Watching a server from outside: its processes, its metrics, its log and its streams."""

import json
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="It finds child processes in /proc.")


def eventually(look, what, timeout_s=60):
    """The first true value of `look()`."""
    deadline = time.monotonic() + timeout_s
    while not (found := look()):
        assert time.monotonic() < deadline, f"Still waiting for {what}."
        time.sleep(0.02)
    return found


def _state_and_parent(pid):
    state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    return state, int(parent)


def is_running(pid):
    with suppress(OSError):
        return _state_and_parent(pid)[0] != "Z"
    return False


def children(parent, named=b""):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, its_parent = _state_and_parent(entry.name)
            if its_parent == parent and state != "Z" and named in (entry / "cmdline").read_bytes():
                found.append(int(entry.name))
    return found


def workers(server):
    return children(server.process.pid, b"spawn_main")


def in_lane(server, lane=""):
    """The worker processes of the lane whose name starts so."""
    return children(server.process.pid, f"lane={lane}".encode())


def postmaster(data_dir):
    return int((data_dir / "postgres/cluster/postmaster.pid").read_text().split()[0])


def scrape(client):
    """A function from a series' name, less its prefix, and some labels to the sum of the series that match."""
    response = client.request("GET", "/metrics", {"Connection": "close"})  # so that any worker may get the next
    assert response.status_code == 200, response.text
    samples = [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]

    def total(name, **labels):
        return sum(s.value for s in samples if s.name == f"tablelog_{name}" and labels.items() <= s.labels.items())

    return total


def log_lines(server):
    return [json.loads(line) for line in server.log().rpartition("\n")[0].splitlines()]


@contextmanager
def stream(client, game, **params):
    """The events of a game's stream, with None for each heartbeat."""
    headers = {"Authorization": f"Bearer {client.credential}"}
    with client.server.http.stream("GET", f"{game.path}/stream", headers=headers, params=params) as response:
        assert response.status_code == 200, response.read()
        lines = (line for line in response.iter_lines() if line.startswith(("data:", ":")))
        yield (json.loads(line[5:]) if line.startswith("data:") else None for line in lines)


def next_event(events, heartbeats=200):
    for _, event in zip(range(heartbeats), events, strict=False):
        if event is not None:
            return event
    raise AssertionError("The stream gave no event.")
