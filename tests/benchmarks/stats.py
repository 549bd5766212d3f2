"""Statistics on a large log, through a real server, with `immunity-rate` also from SQL over the Postgres log.

    python -m tests.benchmarks.stats [--events 10000000] [--keep FOLDER]

The log is 200 simulated three-seat games of Immunity, copied inside Postgres under new ids. Each copy ends with an
adjustment that also shuffles an empty pile of its own, so that none is a duplicate; the copies' hashes are not valid.
It is measured at a tenth of the size and at the full size, in two databases. Each question has a filter of its own that
every game passes, so that no kept sum serves it.

The SQL for Postgres has the lighter job: it looks for no undo, duplicate or leaver, and gives no descriptive column.
"""

import argparse
import math
import re
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

import psycopg

from service.postgres.embedded import own_postgres
from tests.support.server import TABLELOG, environment, ok, running_server

BASE_GAMES = 200
NEW_GAMES = 10
RETAGGED_EVENTS = 250_000

COPY = """
CREATE TEMP TABLE copies AS
SELECT gen_random_uuid() AS id, s.game AS original, s.version, s.winners[1] AS winner, copy
FROM generate_series(1, {copies}) copy, summaries s ORDER BY copy, s.created LIMIT {games};
INSERT INTO games SELECT c.id, app, secret, seeds, card_set, imported, tags
FROM copies c JOIN games g ON g.id = original;
INSERT INTO seats SELECT id, seat, player FROM copies JOIN seats ON game = original;
INSERT INTO events (game, app, version, hash, body)
SELECT id, (SELECT app FROM games WHERE id = original), e.* FROM copies c, LATERAL (
    (SELECT version, hash, body FROM events WHERE game = original ORDER BY version)
    UNION ALL
    SELECT c.version + 1, '', format(
        '{{"actor":"referee","facts":[{{"cards":[],"pile":"copy %1$s","size":0,"type":"shuffled"}},'
        '{{"points":%1$s,"seat":%2$s,"type":"score_adjusted"}},'
        '{{"type":"finished","winners":[%2$s]}}],"move":{{"points":%1$s,"target":%2$s,"type":"adjustment"}},'
        '"recorded_at":"2026-01-01T00:00:00.000Z","seat":null,"type":"adjustment","version":%3$s}}',
        copy, winner, c.version + 1)
) e
"""

IMMUNITY_RATE = """
WITH per_game AS (
    SELECT game, count(*) AS turns, sum(jsonb_array_length(body::jsonb #> '{facts,0,immune}')) AS immune
    FROM events WHERE body LIKE '%"turn_ended"%' GROUP BY game
)
SELECT sum(turns * cardinality(scores)), sum(immune)
FROM per_game JOIN summaries USING (game) WHERE kind = 'immunity' AND status = 'finished'
"""


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def run(url, folder, *arguments):
    command, settings = [*TABLELOG, *map(str, arguments)], environment(database_url=url, data_dir=folder)
    done = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def loaded(cluster, folder, events):
    """The URL of a log of about that many events. One that an earlier run finished loading is used again."""
    name = f"events_{events}"
    url = urlsplit(cluster)._replace(path=f"/{name}").geturl()
    if (folder / "loaded").exists():
        return url
    with psycopg.connect(cluster, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0")
    run(url, folder, "simulate", "immunity", "--games", min(BASE_GAMES, events // 1000 + 1), "--seed", 1)
    with psycopg.connect(url, autocommit=True) as connection:
        [(base_games, base_events)] = connection.execute("SELECT count(*), sum(version) FROM summaries")
        games = math.ceil((events - base_events) * base_games / base_events)
        connection.execute("SET synchronous_commit = off")
        connection.execute(COPY.format(copies=games // base_games + 1, games=games))
        connection.execute("VACUUM ANALYZE")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "loaded").touch()
    return url


def peak_mb(pid):
    """The sum of the peaks of a process and of those that it started, which is at least the peak of their sum."""
    own = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
    children = [
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    return own + sum(map(peak_mb, children))


def from_postgres(url, query, repeats):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("SET work_mem = '400MB'")
        return min((timed(lambda: connection.execute(query).fetchall()) for _ in range(repeats)), key=lambda t: t[0])


def check_same(rate, postgres_rate):
    [row] = rate["rows"]
    assert [(row["seat_turns"], row["immune_seat_turns"])] == postgres_rate
    assert rate["excluded"]["duplicate_games"] == 0


def move_ms(server, beside):
    """The median and the 99th percentile of a lone client's moves, while `beside` runs over and over."""
    stop, took = threading.Event(), []

    def repeat():
        while beside and not stop.is_set():
            beside()

    other = threading.Thread(target=repeat)
    other.start()
    game = server.admin.new_game(players=3)
    for _ in range(300):
        seat, move = game.next_move()
        took.append(1000 * timed(lambda: ok(game.move(seat, move)))[0])  # noqa: B023
    stop.set()
    other.join()
    return f"{median(took):.1f}, {quantiles(took, n=100)[-1]:.1f}"


def _is_other(entry):
    answerable = entry["game"] == "immunity" and not any(each["required"] for each in entry["parameters"])
    return answerable and entry["name"] not in ("immunity-rate", "card-impact")


def measure(cluster, home, events, rebuild):
    folder = home / f"events_{events}"
    load_s, url = timed(lambda: loaded(cluster, folder, events))
    print(f"{events:,} events: loaded in {load_s:.0f} s", flush=True)
    found = {}
    if rebuild or not (folder / "lake").exists():
        rebuild_s, said = timed(lambda: run(url, folder, "rebuild"))
        found["rebuild, events a second"] = int(re.search(r"\((\d+) events", said)[1]) / rebuild_s
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("ANALYZE summaries")
    with running_server(url, folder, lake_interval_s=3600) as server, psycopg.connect(url, autocommit=True) as database:
        admin, years = server.admin, count(1000)

        def ask(name, **query):
            query["from"] = f"{next(years)}-01-01"
            while (answer := admin.get(f"/v1/stats/immunity/{name}", **query)).json().get("code") == "lake_behind":
                pass
            return ok(answer)

        found["first query, which starts its process (s)"], _ = timed(lambda: ask("immunity-rate", fresh="true"))
        for name in ("immunity-rate", "card-impact"):
            found[f"{name} (s)"] = median(timed(lambda: ask(name))[0] for _ in range(7))  # noqa: B023
        postgres_s, theirs = from_postgres(url, IMMUNITY_RATE, 2)
        found["immunity-rate in Postgres (s)"] = postgres_s
        found["immunity-rate, times faster"] = postgres_s / found["immunity-rate (s)"]
        check_same(ask("immunity-rate"), theirs)

        others = [entry["name"] for entry in ok(admin.get("/v1/stats"))["statistics"] if _is_other(entry)]
        slowest_s, slowest = max((timed(lambda: ask(name))[0], name) for name in others)  # noqa: B023
        found |= {"the slowest other statistic": slowest, "its time (s)": slowest_s}

        intakes = []
        for _ in range(3):
            run(url, folder, "simulate", "immunity", "--games", NEW_GAMES)
            intakes.append(timed(lambda: ask("disputes", fresh="true"))[0] - timed(lambda: ask("disputes"))[0])
        found[f"taking in {NEW_GAMES} new games (s)"] = median(intakes)
        # A full batch and a rewritten segment are the most that the lake's own process ever holds.
        recent = "SELECT game FROM summaries ORDER BY created DESC LIMIT %s"
        for (game,) in database.execute(recent, [RETAGGED_EVENTS // 600]).fetchall():
            ok(admin.request("PUT", f"/v1/games/{game}/tags", json={"tags": ["again"]}))
        ask("disputes", fresh="true")
        found["a move's median and p99 (ms)"] = move_ms(server, None)
        found["the same beside card-impact (ms)"] = move_ms(server, lambda: ask("card-impact"))
        found["server's peak memory, all processes (MB)"] = peak_mb(server.process.pid)
        [(found["events"],)] = database.execute("SELECT sum(version) FROM summaries")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--keep", type=Path, help="keep the data in this folder, and use what is there")
    parser.add_argument("--rebuild", action="store_true", help="time a rebuild even if the lake was kept")
    given = parser.parse_args()
    with ExitStack() as stack:
        home = (given.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).absolute()
        cluster = stack.enter_context(own_postgres(home))
        small, large = (measure(cluster, home, events, given.rebuild) for events in (given.events // 10, given.events))
    for name in large:
        shown = (
            value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
            for value in (small.get(name, ""), large[name])
        )
        print(f"{name:45}" + "".join(f"{value:>20}" for value in shown))
    growth = large["events"] / small["events"]
    for name in ("immunity-rate", "card-impact"):
        print(f"{name}: {large[f'{name} (s)'] / small[f'{name} (s)']:.1f}× the time for {growth:.1f}× the events")
    print("Postgres gave the same `immunity-rate`.")


if __name__ == "__main__":
    main()
