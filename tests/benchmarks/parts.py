"""Statistics in parts, through a real server, on a lake of 1 million events and then of 100 million.

    python -m tests.benchmarks.parts [--events 100000000] [--with-facts]

Forty simulated three-seat games of Immunity are copied into full files under new numbers and fingerprints, with no log
behind the copies. One game of each file keeps its fingerprint, so every part has duplicates to leave out. Tables that
no question reads are hard links. CPU is that of the server and all its processes, without Postgres. It needs Linux.
"""

import argparse
import os
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path
from statistics import median

import polars as pl
from msgspec.structs import replace

from projections.lake import manifest as manifests
from projections.lake.folder import make_pinnable
from projections.lake.projector import FULL_SEGMENT_EVENTS
from service.postgres.embedded import own_postgres
from tests.benchmarks.stats import peak_mb
from tests.support.logs import Log
from tests.support.server import ok, running_server

QUESTIONS = ("immunity-rate", "card-impact", "game-length")
SMALL_EVENTS = 1_000_000
BASE_GAMES = 40
NEW_GAMES = 10
ROUNDS = 3
SEAT_TURNS = 3 * 36 * 3  # in a game: rounds × turns × seats


def play(log, games):
    for _ in range(games):
        log.start("immunity", 3, bots=["greedy"] * 3).play().save()


def full_file(log, unread):
    """The lake's one segment, and the rows of as many copies of it as fill a file."""
    manifest = manifests.load(log.connection, log.folder.current())
    [base] = manifest.segments
    times = FULL_SEGMENT_EVENTS // base.events + 1
    tables = {}
    for table in base.sizes:
        rows = pl.read_parquet(manifests.table_file(log.folder.path / manifest.lake, base, table))
        tables[table] = pl.concat(rows.with_columns(pl.col("game") + copy * 10**6) for copy in range(times)).rechunk()
        if table in unread:
            tables.pop(table).write_parquet(log.folder.path.parent / f"{table}.parquet", compression="snappy")
    return replace(base, events=base.events * times), tables


def grow(log, model, tables, events):
    """Returns how many files it added."""
    manifest = manifests.load(log.connection, log.folder.current())
    segments = list(manifest.segments)
    while sum(segment.events for segment in segments) < events:
        place = log.folder.path / manifest.lake / f"immunity-{uuid.uuid4().hex[:16]}"
        make_pinnable(place)
        for table in model.sizes.keys() - tables.keys():
            os.link(log.folder.path.parent / f"{table}.parquet", place / f"{table}.parquet")
        for table, rows in tables.items():
            if table == "games":
                fingerprints = [rows["fingerprint"][0], *(uuid.uuid4().hex for _ in range(rows.height - 1))]
                rows = rows.with_columns(fingerprint=pl.Series(fingerprints))
            rows = rows.with_columns(pl.col("game") + len(segments) * 10**9)
            rows.write_parquet(place / f"{table}.parquet", compression="snappy")
        sizes = {file.stem: file.stat().st_size for file in place.glob("*.parquet")}
        segments.append(replace(model, name=place.name, sizes=sizes))
    manifests.commit(log.connection, replace(manifest, segments=tuple(segments)))
    print(f"{sum(each.events for each in segments):,} events in {len(segments)} files", flush=True)
    return len(segments) - len(manifest.segments)


def cpu_s(pid):
    """Of a process and of those that it started."""
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return time.clock_gettime((~pid << 3) | 2) + sum(map(cpu_s, children))  # the process's own CPU clock


def measure(log, questions, copies, games_in_copy):
    found = {}
    with running_server(log.url, log.folder.path.parent, lake_interval_s=3600, stats_timeout_s=1800) as server:
        server.http.timeout = 1800

        def ask(name, **query):
            began = cpu_s(server.process.pid), time.perf_counter()
            answer = ok(server.admin.get(f"/v1/stats/immunity/{name}", **query))
            took = cpu_s(server.process.pid) - began[0], time.perf_counter() - began[1]
            games = len(log.games) + copies * (games_in_copy - 1)
            if not query.get("tag"):
                assert (answer["games"], answer["excluded"]["duplicate_games"]) == (games, copies)
            if name == "immunity-rate":
                assert answer["rows"][0]["seat_turns"] == games * SEAT_TURNS
            return took

        play(log, 1)
        ask("card-impact", tag="none", fresh="true")  # starts both processes
        for name in questions:
            found[f"{name}, new"] = ask(name)
        intakes, again = [], []
        for _ in range(ROUNDS):
            play(log, NEW_GAMES)
            intakes.append(ask(questions[0], fresh="true"))
            again.append([ask(name) for name in questions[1:]])
        names = [f"{questions[0]}, again, with the intake", *(f"{name}, again" for name in questions[1:])]
        for name, times in zip(names, [intakes, *zip(*again, strict=True)], strict=True):
            found[name] = tuple(map(median, zip(*times, strict=True)))
        return found, peak_mb(server.process.pid)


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
        model, tables = full_file(log, ["events", "draws", "turns", *["facts"] * (not given.with_facts)])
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
