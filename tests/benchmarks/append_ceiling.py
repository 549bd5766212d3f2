"""What one Postgres can append, with no server in the way: `python -m tests.benchmarks.append_ceiling`.

Appends take turns under one lock, so the time that a commit takes is the ceiling for any number of servers.
The backend's processor time is given too, as it does not depend on the disk or on what else is running. Linux only.
"""

import time
from pathlib import Path

import psycopg

from service.access.callers import ADMIN_APP
from service.games.commands.simulation import Simulation, simulate_game
from service.store.appends import APPEND, Append, payload
from service.store.migrate import migrate
from tests.support.postgres import temporary_cluster

COMMITS = {1: 1000, 16: 300, 64: 150, 512: 40}


def cpu_s(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def batches(bodies, size, count):
    """One real Immunity event for each of `size` games at a time, each with an idempotency key."""
    for version in range(1, count + 1):
        before, after, body = (version - 1).to_bytes(32), version.to_bytes(32), bodies[version % len(bodies)].decode()
        then = ADMIN_APP, "playing", (version % 4,)
        games = (f"{size:08x}-0000-4000-8000-{number:012x}" for number in range(size))
        yield payload([Append(game, version, before, after, body, after[16:], after[16:], *then) for game in games])


def main():
    bodies = simulate_game(Simulation("immunity", 4, ["greedy"], 1), None, 0).bodies[1:]
    with temporary_cluster() as url, psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
        migrate(url)
        backend = connection.info.backend_pid
        for size, count in COMMITS.items():
            prepared = list(batches(bodies, size, count))
            began_s, began_cpu_s = time.perf_counter(), cpu_s(backend)
            for batch in prepared:
                assert connection.execute(APPEND, batch).fetchone() == ([],)
            events, took_s, used_s = size * count, time.perf_counter() - began_s, cpu_s(backend) - began_cpu_s
            print(f"{size:4} a commit: {events / took_s:7.0f} events/s, {used_s / events * 1e6:4.0f} µs of CPU each")
        [(each,)] = connection.execute("SELECT pg_total_relation_size('events') / count(*) FROM events")
        print(f"{each} bytes an event, with indexes")


if __name__ == "__main__":
    main()
