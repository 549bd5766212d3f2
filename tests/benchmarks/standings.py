"""The CPU of a club's standings straight after a write, against 0.2.0's. It needs the project's git history.

python -m tests.benchmarks.standings
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from random import Random

import psycopg

from tests.benchmarks.speed.machine import cpu_s, hardware, tree
from tests.support.postgres import temporary_cluster
from tests.support.server import ROOT, ok, running_server

RELEASE = "076bebe"  # 0.2.0
TARGET = 0.25
RESULTS_PER_FILE = 500


def enter_club(app, results, players):
    """Tables of four, at which the players take turns, so that each has a row."""
    luck, header = Random(0), "Game,Tags," + ",".join(f"Player {seat},Score {seat}" for seat in range(1, 5))
    queue, lines = [], []
    for _ in range(results):
        if len(queue) < 4:
            queue = luck.sample(range(players), players)
        lines.append("Domination,season," + ",".join(f"Player {queue.pop():04},{luck.randrange(99)}" for _ in range(4)))
    for first in range(0, results, RESULTS_PER_FILE):
        ok(app.post("/v1/results", "\n".join([header, *lines[first : first + RESULTS_PER_FILE]]).encode()))


def write(app):
    names = ["Player 0000", "Player 0001", "Player 0002"]
    ok(app.post("/v1/results", {"game": "domination", "players": names, "scores": [3, 2, 1], "tags": ["season"]}))


def measure(checkout, wanted):
    """Of the server, its workers and Postgres: for the request, and then for whatever the lake has left to do."""
    with (
        temporary_cluster() as url,
        tempfile.TemporaryDirectory() as folder,
        running_server(url, Path(folder), checkout=checkout, lake_interval_s=3600) as server,
        psycopg.connect(url, autocommit=True) as connection,
    ):
        backend, app = connection.info.backend_pid, server.admin.new_key("app")
        roots = server.process.pid, int(tree(backend)[backend][1])
        enter_club(app, wanted.results, wanted.players)
        connection.execute("ANALYZE")
        spent = [0.0, 0.0]
        for turn in range(-2, wanted.times):  # the first two warm up
            write(app)
            before = cpu_s(*roots)
            table = ok(app.get("/v1/standings", tag="season"))
            between = cpu_s(*roots)
            assert (table["games"], len(table["rows"])) == (wanted.results + turn + 3, wanted.players)
            if ok(app.get("/v1/lake"))["lag"]["games"]:
                app.get("/v1/lake/abandoned.parquet", fresh=True).raise_for_status()
            if turn >= 0:
                spent = [spent[0] + between - before, spent[1] + cpu_s(*roots) - between]
        return [each / wanted.times for each in spent]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=2_000)
    parser.add_argument("--players", type=int, default=500)
    parser.add_argument("--times", type=int, default=30)
    wanted = parser.parse_args()
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        then, _ = measure(old, wanted)
    now, later = measure(ROOT, wanted)
    print(f"{hardware()}. {wanted.results:,} results, {wanted.players:,} players.")
    verdict = "met" if now / then <= TARGET else "**missed**"
    print(f"0.2.0: {then * 1e3:.0f} ms. Now: {now * 1e3:.0f} ms, {now / then:.2f}× (at most {TARGET}×): {verdict}.")
    print(f"The lake's pass, which no longer holds up the answer, and an empty download: {later * 1e3:.0f} ms.")


if __name__ == "__main__":
    main()
