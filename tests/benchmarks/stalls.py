"""How long one app's moves wait beside another's long requests. docs/measurements.md has the method."""

import argparse
import gc
import json
import os
import socket
import statistics
import sys
import tempfile
import threading
import time
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.benchmarks.crowd import crowd
from tests.benchmarks.speed.games import lay_tables, script
from tests.benchmarks.speed.load import Invalid
from tests.benchmarks.speed.machine import cpu_s, hardware
from tests.support.long_games import abandoned_record, bodies, entries, stored_game
from tests.support.postgres import temporary_cluster
from tests.support.results import history
from tests.support.server import ok, running_server

PAUSE_S = 0.002
QUIET_S = 0.7
TABLES = 40
P99_TARGET, WORST_TARGET, CPU_TARGET = 3, 25, 12


class Mover:
    """A lone client of another app, which sends a ready-made move shortly after each answer."""

    def __init__(self, server):
        tables = lay_tables(server.database_url, [(script(12, 0), 0)] * TABLES)
        turns = range(len(tables[0].script.moves) - 1)
        self._requests = iter([table.request(turn) for turn in turns for table in tables])
        self._socket = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
        self._answers = self._socket.makefile("rb")
        for _ in range(5 * TABLES):
            self._move()

    def _move(self):
        request, started = next(self._requests), time.perf_counter()
        self._socket.sendall(request)
        status, length = self._answers.readline(), 0
        while (line := self._answers.readline()) != b"\r\n":
            if line.startswith(b"content-length:"):
                length = int(line[15:])
        body = self._answers.read(length)
        if b" 201 " not in status:
            raise Invalid(f"A move got {status!r} {body!r}")
        return time.perf_counter() - started

    def waits_during(self, action):
        done, failures, waits = threading.Event(), [], []

        def act():
            try:
                action()
            except BaseException as error:
                failures.append(error)
            done.set()

        threading.Thread(target=act).start()
        while not done.wait(PAUSE_S):
            waits.append(self._move())
        if failures:
            raise failures[0]
        return waits


def ask(client, path, body=None, status=200, key=None, **params):
    """A request, ready to send. Its answer is read but not parsed, which would hold up the mover's thread."""
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()

    def send():
        response = client.get(path, **params) if body is None else client.post(path, content, key, **params)
        if response.status_code != status:
            raise Invalid(f"{path} got {response.status_code} {response.text[:300]}")

    return send


def repeated(send, seconds):
    def send_for_a_while():
        until = time.monotonic() + seconds
        send()
        while time.monotonic() < until:
            send()

    return send_for_a_while


def correction(moves):
    """Of the first entry, so that every later one is played again."""
    return {"edits": [{"version": 2, "replace": bodies(moves[:1])[0]["move"]}], "reason": "A slip"}


def requests(server, app, moves, seconds):
    """(name, action, whether it makes a large commit), in an order in which each is legal."""
    events, batch = len(moves) + 1, min(1_000, len(moves) // 2)
    game, record = stored_game(app, moves[:-batch]), abandoned_record(moves[:-1])
    with psycopg.connect(server.database_url) as connection:
        connection.execute("DELETE FROM snapshots WHERE game = %s", [game.id])
    path, referee, spectator = game.path, game.referee, game.spectator
    last_moves, undo = {"moves": bodies(moves[-batch:])}, {"to_version": 1, "reason": "Start again"}
    damaged = record[: record.rindex(b"\n", 0, -1) + 1]  # all of it is checked before the end is missed

    def again(name, *arguments, **options):
        return name, repeated(ask(*arguments, **options), seconds), False

    yield "First load, with no snapshot and no task process yet", ask(spectator, path), False
    yield again(f"Batch of {batch:,} moves, dry run", referee, f"{path}/moves/batch", last_moves, dry_run=True)
    yield f"Batch of {batch:,} moves", ask(referee, f"{path}/moves/batch", last_moves, 201, "batch"), True
    yield again("Its retry", referee, f"{path}/moves/batch", last_moves, 201, "batch")
    yield again("`at_version`", spectator, path, at_version=events - 1)
    yield again("Scores", spectator, f"{path}/scores")
    yield again("A page of 1,000 events", spectator, f"{path}/events", limit=1_000)
    yield again("Audit", referee, f"{path}/audit")
    yield again("Record", spectator, f"{path}/record")
    yield again("Refused vote", game.seats[0], f"{path}/proposals/1/votes", {"accept": True}, 422)
    yield again("Correction, dry run", referee, f"{path}/corrections", correction(moves), dry_run=True)
    yield again("Import, refused at its last line", app, "/v1/records", damaged, 422)
    there_and_back = [ask(referee, f"{path}/undo", undo | {"to_version": to}, 201) for to in (1, events)]
    yield "Undo of the whole game, and back", repeated(lambda: [send() for send in there_and_back], seconds), False
    yield "Import", ask(app, "/v1/records", record, 201), True
    yield "Correction", ask(referee, f"{path}/corrections", correction(moves), 201, "correction"), True
    yield again("Its retry", referee, f"{path}/corrections", correction(moves), 201, "correction")


def result_files(app, plays):
    """In the form of `requests`."""
    rows = (f"2025-03-07,{n},Immunity,Player {n % 40},{n},Player {(n + 1) % 40},-1" for n in range(plays // 20))
    table = "\n".join(["Date,Round,Game,Player 1,Score 1,Player 2,Score 2", *rows]).encode()
    export = history(plays)
    yield f"A file of {plays // 20:,} results", ask(app, "/v1/results", table, 201), False
    for name in (f"A history of {plays:,} plays", "That history again"):
        yield name, ask(app, "/v1/results", export, 201, new_titles=True), False


def crowds(server, most_players):
    """In the form of `requests`."""
    for players in (min(200, most_players), most_players):
        yield from ((name, action, False) for name, action in crowd(server, players))


def correction_cpu_s(server, app, moves, times):
    game = stored_game(app, moves)
    send = ask(game.referee, f"{game.path}/corrections", correction(moves), dry_run=True)
    ok(game.referee.get(f"{game.path}/scores"))
    before = cpu_s(server.process.pid)
    for _ in range(times):
        send()
    return (cpu_s(server.process.pid) - before) / times


def p99(waits):
    return sorted(waits)[int(0.99 * len(waits))]


def measure(server, events, plays, players, seconds):
    app, moves, mover = server.admin.new_key("app"), entries(events - 1), Mover(server)
    quiet, beside = [], []
    asked = chain(requests(server, app, moves, seconds), result_files(app, plays), crowds(server, players))
    for name, action, commits in asked:
        gc.freeze()
        quiet += mover.waits_during(lambda: time.sleep(QUIET_S))
        beside.append((name, mover.waits_during(action), commits))
    median = statistics.median(quiet)
    print(f"{hardware()}; load average {os.getloadavg()[0]:.1f}. A game of {events:,} events.")
    print(
        f"Quiet: median {median * 1e3:.2f} ms, p99 {p99(quiet) * 1e3:.2f} ms, "
        f"worst {max(quiet) / median:.0f}× the median.\n"
    )
    print(
        f"| Beside | Moves | p99 (at most {P99_TARGET}×) | Worst (at most {WORST_TARGET}×) | |\n|---|---|---|---|---|"
    )
    for name, waits, commits in sorted(beside, key=lambda row: row[2]):
        high, worst = p99(waits) / p99(quiet), max(waits) / median
        verdict = "met" if high <= P99_TARGET and worst <= WORST_TARGET else "**missed**"
        verdict = f"a large commit: {max(waits) * 1e3:.0f} ms" if commits else verdict
        print(f"| {name} | {len(waits)} | {high:.1f}× | {worst:.0f}× | {verdict} |")
    short, long = correction_cpu_s(server, app, moves[: events // 10], 10), correction_cpu_s(server, app, moves, 2)
    verdict = "met" if long / short <= CPU_TARGET else "**missed**"
    print(
        f"\nCPU of a correction: {short:.2f} s; of ten times the events, {long:.2f} s: {long / short:.1f}×, {verdict}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--plays", type=int, default=20_000)
    parser.add_argument("--players", type=int, default=5_000, help="in the larger standings")
    parser.add_argument("--seconds", type=float, default=2, help="for how long each request is repeated")
    wanted = parser.parse_args()
    sys.setswitchinterval(0.0002)  # so that the mover's thread does not wait for the other
    with (
        temporary_cluster() as url,
        tempfile.TemporaryDirectory() as folder,
        running_server(url, Path(folder), lake_interval_s=3600) as server,
    ):
        measure(server, wanted.events, wanted.plays, wanted.players, wanted.seconds)


if __name__ == "__main__":
    main()
