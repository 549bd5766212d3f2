"""POST /v1/imports against creating each game and sending its moves as a batch. docs/measurements.md has the method."""

import argparse
import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import psycopg

from tests.benchmarks.speed.copies import COLUMNS
from tests.benchmarks.speed.load import Invalid
from tests.benchmarks.speed.machine import cpu_s, hardware, memory_mb
from tests.benchmarks.stalls import Mover
from tests.support.imports import as_file, game_line
from tests.support.packages import install
from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.server import running_server

CLIENTS = 4
SPEEDUP_TARGET, GROWTH_TARGET = 2, 1.2
QUIET = {"lake_interval_s": 3600}  # the lake's work on a game is the same however it came, and would lag behind
COPIED = {
    "games": {"id": "c.id"},
    "seats": {},
    "texts": {},
    "events": {},
    "snapshots": {},
    "imported_lines": {"digest": "uuid_send(c.id)"},
    "summaries": {"created": "nextval('positions')", "changed": "nextval('positions')"},
}


class Cost(NamedTuple):
    """Of one game. The CPU time is the server's, its workers' and Postgres's."""

    wall_ms: float
    cpu_ms: float


class Sender:
    """One connection, with as little work of its own as can be."""

    def __init__(self, client):
        self._connection = HTTPConnection(urlsplit(client.server.url).netloc)
        self._headers = {"Authorization": f"Bearer {client.credential}"}

    def post(self, path, body):
        self._connection.request("POST", path, body, self._headers)
        response = self._connection.getresponse()
        if response.status >= 300:
            raise Invalid(f"{path} got {response.status} {response.read()[:300]}")
        return json.loads(response.read())


def as_import(app, lines):
    file = as_file(*lines)

    def send():
        if (answer := Sender(app).post("/v1/imports", file))["added"] != len(lines):
            raise Invalid(
                f"Not every line was added: {next(each for each in answer['games'] if not each.get('created'))}"
            )

    return send


def on_clients(app, send_one, bodies):
    def send_some(number):
        sender = Sender(app)
        for body in bodies[number::CLIENTS]:
            send_one(sender, body)

    def send():
        with ThreadPoolExecutor(CLIENTS) as threads:
            list(threads.map(send_some, range(CLIENTS)))

    return send


def heading_of(line):
    return {name: line[name] for name in ("game", "players", "options", "card_set", "tags") if name in line}


def as_batches(app, lines):
    def send_one(sender, bodies):
        game = sender.post("/v1/games", bodies[0])["id"]
        if sender.post(f"/v1/games/{game}/moves/batch", bodies[1])["view"]["status"] != "finished":
            raise Invalid("A game did not finish.")

    bodies = [(as_file(heading_of(line) | {"dealing": "table"}), as_file({"moves": line["moves"]})) for line in lines]
    return on_clients(app, send_one, bodies)


def as_sheets(app, lines):
    def send_one(sender, sheet):
        if not sender.post("/v1/records", sheet)["created"]:
            raise Invalid("A sheet was not added.")

    return on_clients(app, send_one, [as_file(heading_of(line), *line["moves"]) for line in lines])


def renamed(lines, label):
    """With other players they are other games. Their cards are known, which is the dearer case."""
    names = [[each if isinstance(each, str) else each["id"] for each in line["players"]] for line in lines]
    return [line | {"players": [f"{name} {label}" for name in own]} for line, own in zip(lines, names, strict=True)]


def measure(server, postmaster, send, games):
    with psycopg.connect(server.database_url, autocommit=True) as database:
        database.execute("CHECKPOINT")
    cpu, started = cpu_s(server.process.pid, postmaster), time.perf_counter()
    send()
    wall = time.perf_counter() - started
    return Cost(1000 * wall / games, 1000 * (cpu_s(server.process.pid, postmaster) - cpu) / games)


def fill(app, lines, games):
    """Import some, and have Postgres copy their rows until the app has that many games. Copies do not verify."""
    as_import(app, renamed(lines, "stored"))()
    with psycopg.connect(app.server.database_url, autocommit=True) as database:
        database.execute("SET jit = off; SET synchronous_commit = off; SET statement_timeout = 0")
        database.execute(
            "CREATE TEMP TABLE copies AS SELECT gen_random_uuid() AS id, id AS original"
            " FROM generate_series(1, %s::int), games LIMIT %s",
            [games // len(lines), max(games - len(lines), 0)],
        )
        for table, changed in COPIED.items():
            columns = [name for (name,) in database.execute(COLUMNS, [table])]
            values = ", ".join(({"game": "c.id"} | changed).get(name, f"old.{name}") for name in columns)
            rows = f"SELECT * FROM {table} WHERE {'id' if table == 'games' else 'game'} = c.original OFFSET 0"
            database.execute(
                f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM copies c, LATERAL ({rows}) old"
            )
        database.execute("UPDATE deals SET key = md5(game::text) WHERE game IN (SELECT id FROM copies)")
        database.execute("VACUUM ANALYZE")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="import lines; without it, simulated games of Immunity")
    parser.add_argument("--package", type=Path, help="the folder of a game's package that the lines need")
    parser.add_argument("--games", type=int, default=500, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--stored", type=int, default=50_000, help="games in the larger database")
    given = parser.parse_args()
    wanted = given.games * (given.rounds + 1)
    if given.file:
        with given.file.open(encoding="utf-8-sig") as file:
            lines = [json.loads(line) for line in islice(file, wanted)]
    else:
        lines = [game_line(seed, [f"A{seed % 97}", f"B{seed % 89}"]) for seed in range(wanted)]
    if len(lines) < wanted:
        parser.error(f"The file has {len(lines)} lines, and {wanted} are needed.")
    warm_up, *rounds = (lines[start : start + given.games] for start in range(0, wanted, given.games))

    with temporary_cluster() as cluster, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        site = given.package and install(given.package, folder / "site")
        with psycopg.connect(cluster) as database:
            [(pid_file,)] = database.execute("SELECT pg_read_file('postmaster.pid')")
        postmaster = int(pid_file.split()[0])
        with (
            running_server(fresh_database(cluster), folder / "small", site=site, **QUIET) as small,
            running_server(fresh_database(cluster), folder / "large", site=site, **QUIET) as large,
        ):
            full = large.admin.new_key("app")
            fill(full, warm_up, given.stored)
            sides = {
                "create and batch": (as_batches, small.admin.new_key("app"), 1),
                "import": (as_import, small.admin.new_key("app"), 1),
                "import, large log": (as_import, full, 1),
                "sheets": (as_sheets, small.admin.new_key("app"), 5),
                "sheets, large log": (as_sheets, full, 5),
            }
            costs = {name: [] for name in sides}
            for number, some in enumerate([warm_up[:200], *rounds]):
                for name, (way, app, step) in sides.items():
                    # Sheets have a fifth of the lines to themselves, so that they are no copies of the others.
                    own = some[::5] if step > 1 else [line for at, line in enumerate(some) if at % 5]
                    cost = measure(app.server, postmaster, way(app, renamed(own, "sent")), len(own))
                    costs[name] += [cost] if number else []
            report({name: Cost(*map(statistics.median, zip(*each, strict=True))) for name, each in costs.items()})
            beside(small, lines)


def report(costs):
    print(hardware(), "\n\n| Way | Games a second | CPU ms a game |\n|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {1000 / cost.wall_ms:.0f} | {cost.cpu_ms:.1f} |")
    for slow, quick, target in (
        ("create and batch", "import", f"at least {SPEEDUP_TARGET}"),
        ("import, large log", "import", f"at most {GROWTH_TARGET}"),
        ("sheets, large log", "sheets", "none"),
    ):
        wall, cpu = (a / b for a, b in zip(costs[slow], costs[quick], strict=True))
        print(f"The cost of {slow} against {quick}: {wall:.2f} in time (target: {target}), {cpu:.2f} in CPU.")


def beside(server, lines):
    """Another app's moves during one import of every line, and the memory that it takes."""
    mover, app = Mover(server), server.admin.new_key("app")
    before = memory_mb(server.process.pid)[1]
    for name, action in (("alone", lambda: time.sleep(1)), ("beside an import", as_import(app, lines))):
        waits = sorted(1000 * wait for wait in mover.waits_during(action))
        middle, high = waits[len(waits) // 2], waits[len(waits) * 99 // 100]
        print(f"{len(waits)} moves {name}: median {middle:.1f} ms, p99 {high:.1f} ms, worst {waits[-1]:.1f} ms.")
    grown = memory_mb(server.process.pid)[1] - before
    print(
        f"Importing {len(lines)} games ({len(as_file(*lines)) / 1e6:.0f} MB) raised the peak memory by {grown:.0f} MB."
    )


if __name__ == "__main__":
    main()
