"""Statistics in parts, through a real server, on a lake of 1 million events and then of 100 million.

    python -m tests.benchmarks.parts [--events 100000000] [--with-facts]

The lake is that of `copied_lake`. CPU is that of the server and all its processes, without Postgres. It needs Linux.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from service.postgres.embedded import own_postgres
from tests.benchmarks.copied_lake import BASE_GAMES, UNREAD, full_file, grow, play
from tests.benchmarks.stats import peak_mb
from tests.support.logs import Log
from tests.support.server import ok, running_server

QUESTIONS = ("immunity-rate", "card-impact", "game-length", "seat-advantage")
SMALL_EVENTS = 1_000_000
NEW_GAMES = 10
ROUNDS = 3
SEAT_TURNS = 3 * 36 * 3  # in a game: rounds × turns × seats


def cpu_s(pid):
    """Of a process and of those that it started."""
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return time.clock_gettime((~pid << 3) | 2) + sum(map(cpu_s, children))  # the process's own CPU clock


def measure(log, questions, copies, games_in_copy):
    def ask(server, name, **query):
        server.http.timeout = 1800
        began = cpu_s(server.process.pid), time.perf_counter()
        answer = ok(server.admin.get(f"/v1/stats/immunity/{name}", **query))
        took = cpu_s(server.process.pid) - began[0], time.perf_counter() - began[1]
        games = len(log.games) + copies * (games_in_copy - 1)
        if not query.get("tag"):
            assert (answer["games"], answer["excluded"]["duplicate_games"]) == (games, copies)
        if name == "immunity-rate":
            assert answer["rows"][0]["seat_turns"] == games * SEAT_TURNS
        return took

    serving = partial(running_server, log.url, log.folder.path.parent, lake_interval_s=3600, stats_timeout_s=1800)
    times, first = defaultdict(list), questions[0]
    with serving() as server:
        play(log, 1)
        ask(server, "card-impact", tag="none", fresh="true")  # starts both processes
        for name in questions:
            times[f"{name}, new"].append(ask(server, name))
        for _ in range(ROUNDS):
            play(log, NEW_GAMES)
            times[f"{first}, again, with the intake"].append(ask(server, first, fresh="true"))
            for name in questions[1:]:
                times[f"{name}, again"].append(ask(server, name))
            times[f"{first}, again, with no new game"].append(ask(server, first))
        memory_mb = peak_mb(server.process.pid)
    with serving() as server:
        times[f"{first}, first after a restart"].append(ask(server, first))
        times[f"{questions[1]}, next after it"].append(ask(server, questions[1]))
    return {name: tuple(map(median, zip(*each, strict=True))) for name, each in times.items()}, memory_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=100_000_000)
    parser.add_argument("--with-facts", action="store_true", help="also `waste`, which reads the largest table")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        own_postgres(Path(folder)) as url,
        closing(Log(url, Path(folder) / "lake")) as log,
    ):
        play(log, BASE_GAMES)
        log.catch_up()
        model, tables = full_file(log, set(UNREAD) - {"facts"} if given.with_facts else UNREAD)
        questions, runs, copies = [*QUESTIONS, *["waste"] * given.with_facts], [], 0
        for events in (SMALL_EVENTS, given.events):
            copies += grow(log, model, tables, events)
            runs.append(measure(log, questions, copies, tables["games"].height))
    (small, small_mb), (large, large_mb) = runs
    print(f"{'':40}{'CPU (s): small, large, ratio':>30}{'wall (s): small, large, ratio':>33}")
    for name in large:
        pairs = zip(small[name], large[name], strict=True)
        print(f"{name:40}" + "   ".join(f"{a:10.3f}{b:10.3f}{b / a:9.1f}×" for a, b in pairs))
    print(f"The server's peak memory, all processes: {small_mb:.0f} MB and {large_mb:.0f} MB")


if __name__ == "__main__":
    main()
