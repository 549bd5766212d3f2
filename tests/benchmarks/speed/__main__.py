"""Measure tablelog's speed and memory beside its baselines, in one run, on Linux.

Every answer's status is checked, and each log must hold exactly the moves that were acknowledged;
if not, the run fails. A missed target is reported, and is no failure.
"""

import argparse
import gc
import shutil
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from domain.registry import GAMES
from service.postgres.embedded import own_postgres
from tests.benchmarks.speed import report
from tests.benchmarks.speed.bench import Bench, query, say
from tests.benchmarks.speed.big_logs import fill, time_rebuild
from tests.benchmarks.speed.crowd import measure_crowd
from tests.benchmarks.speed.load import Invalid
from tests.benchmarks.speed.machine import hardware, memory_mb
from tests.benchmarks.speed.memory import measure_memory
from tests.benchmarks.speed.sides import (
    PROFILE_S,
    Elsewhere,
    Followed,
    Late,
    Many,
    OnEventsourcing,
    Product,
    Side,
    WithView,
)

ROWS = [*(row for row in report.TITLES if row != "against"), "crowd", "sustained", "rebuild", "memory"]
HEADLINE = {"many", "few", "empty", "eventsourcing_many", "crowd"}
# What each row is compared with, where that is not `moves`.
NEEDS = {
    "few": [],
    "many": ["few"],
    "elsewhere": ["many", "few"],
    "eventsourcing_few": ["few"],
    "eventsourcing_many": ["many", "few"],
    "sustained": ["empty", "moves"],
    "memory": [],
    "crowd": [],
    "empty": [],
}
PRODUCT_SIDES = {"moves": Product, "view": WithView, "big": Product, "late": Late, "few": Followed, "many": Many}
USUAL_CONNECTIONS = 200  # the default of tablelog's own Postgres, which is ample for the product's sides
SUSTAINED_ROUNDS = 6  # 12 s by default, which spans two of the projector's passes

# The likeliest first. The last has the library's defaults, which are safe beside a second server.
TUNINGS = [
    dict(zip(("threads", "db_functions", "fastforward", "deepcopy"), values, strict=True))
    for values in [
        (4, True, False, False),
        (0, True, False, False),
        (64, True, False, False),
        (8, True, False, False),
        (32, True, False, False),
        (4, False, False, False),
        (4, True, True, False),
        (4, False, True, True),
    ]
]


def read_options():
    def positive(kind):
        def number(text):
            if not 0 < kind(text) < float("inf"):
                raise ValueError(text)
            return kind(text)

        return number

    parser = argparse.ArgumentParser("./run bench", description=__doc__)
    parser.add_argument("--only", default=",".join(ROWS), metavar="ROWS", help="headline, or some of %(default)s")
    for flag, default, meaning in [
        ("--seconds", 2.0, "length of a round"),
        ("--rounds", 5, "rounds for each side"),
        ("--connections", 64, "requests at once, each on its own connection"),
        ("--tables", 20_000, "tables in play, where there are many"),
        ("--events", 10_000_000, "size of the large log"),
        ("--rebuild-events", 2_000_000, "size of the log that is rebuilt"),
        ("--games", 100_000, "unfinished games, for memory"),
        ("--streams", 2_000, "open streams, for memory"),
        ("--spectators", 500, "streams of one game, for crowd"),
        ("--tunings", len(TUNINGS), "how many settings of eventsourcing to try"),
    ]:
        parser.add_argument(
            flag, type=positive(type(default)), default=default, metavar="N", help=f"{meaning} (%(default)s)"
        )
    parser.add_argument("--no-reviews", action="store_true", help="review no finished games, unlike the default")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep Postgres here, and reuse its large log")
    parser.add_argument("--profile", type=Path, metavar="DIR", help="write py-spy's stacks of each tablelog side here")
    parser.add_argument("--against", type=Path, metavar="DIR", help="also time the moves of another checkout")
    options = parser.parse_args()
    options.only = {row.strip() for row in options.only.lower().split(",")}
    if "headline" in options.only:
        options.only = options.only - {"headline"} | HEADLINE
    if unknown := options.only - set(ROWS):
        parser.error(f"--only takes headline, {', '.join(ROWS)}, not {min(unknown)!r}")
    if options.only == {"empty"}:
        options.only.add("moves")
    if options.against:
        options.only.add("against")
    options.only |= {needed for row in options.only for needed in NEEDS.get(row, ["moves"])}
    if options.profile and not shutil.which("py-spy"):
        parser.error("--profile needs py-spy on PATH")
    return options


def tune_eventsourcing(bench):
    """Each tuning with its rate, the best first."""
    tried = []
    for tuning in TUNINGS[: bench.options.tunings]:
        url = bench.database("eventsourcing")
        with bench.baseline("eventsourcing", url, tuning) as server:
            side = OnEventsourcing(bench, "eventsourcing", server, url)
            side.warm_up()
            tried.append((max(side.run(bench.options.seconds / 3).rate for _ in range(3)), tuning))
            side.check_log()
    return sorted(tried, key=lambda trial: -trial[0])


def start_side(bench, stack, name, tuning):
    if name == "empty":
        return Side(bench, name, stack.enter_context(bench.baseline(name, bench.url)))
    url, tables = bench.database(name, keep=name == "big"), bench.options.tables
    mix = {"games": tuple(GAMES)} if name.endswith(("few", "many", "elsewhere")) else {}
    if name.endswith("many"):
        mix["tables"] = tables
    if name.startswith("eventsourcing"):
        return OnEventsourcing(
            bench, name, stack.enter_context(bench.baseline("eventsourcing", url, tuning)), url, **mix
        )
    if name == "against":
        return Product(bench, name, stack.enter_context(bench.product(name, url, bench.options.against.resolve())), url)
    server = stack.enter_context(bench.product(name, url))
    if name == "elsewhere":
        other = stack.enter_context(bench.product(name, url))
        return Elsewhere(bench, name, server, url, other, tables=tables // 10, **mix)
    return PRODUCT_SIDES[name](bench, name, server, url, **mix)


def time_restart(bench, many, few):
    """Pairs of rounds: first moves, and warm ones just after."""
    say("A first move at each table")
    return [(first, few.run(bench.options.seconds / 2)) for first in many.first_moves(bench.options.rounds)]


def compare_sides(bench, tuning):
    options, sides = bench.options, {}
    with ExitStack() as stack:
        for name in report.TITLES:
            if name in options.only:
                say(f"Preparing: {report.title(name, options)}")
                side = sides[name] = start_side(bench, stack, name, tuning)
                stack.callback(side.close)
                if name == "many":
                    side.restart = time_restart(bench, side, sides["few"])
                side.warm_up()
        order = list(sides.values())
        for number in range(options.rounds):
            for side in order[:: -1 if number % 2 else 1]:
                side.rounds.append(side.run(options.seconds))
            say(f"Round {number + 1}: " + ", ".join(f"{side.name} {side.rounds[-1].rate:,.0f}/s" for side in order))
        if "sustained" in options.only:
            say("One long round, in which the lake's projector runs by its own clock")
            for name in ("empty", "moves"):
                sides[name].sustained = sides[name].run(SUSTAINED_ROUNDS * options.seconds)
        for side in order:
            side.time_lone_client()
            side.peak_mb = memory_mb(side.pid)[1]
            side.serving_mb = side.serving_peak_mb() if isinstance(side, Many) else None
            if options.profile and isinstance(side, Product) and side.name != "elsewhere":
                say(f"Wrote {side.profile(options.profile, PROFILE_S)}")
            side.check_log()
    return sides


def measure(bench):
    """Yields the report in parts, so that a late failure loses no earlier figure."""
    options, started = bench.options, time.monotonic()
    big_events, tried, rebuild, memory = 0, None, None, None
    if "big" in options.only:
        big_events = fill(bench.database("big", keep=True), options.events, whole=False)
    if any(row.startswith("eventsourcing") for row in options.only):
        say("Tuning eventsourcing")
        tried = tune_eventsourcing(bench)
        yield report.trials(tried)
    crowd = measure_crowd(bench) if "crowd" in options.only else None
    if crowd:
        yield report.watched(crowd)
    sides = compare_sides(bench, tried and tried[0][1])
    try:
        if "rebuild" in options.only:
            rebuild = time_rebuild(bench)
            yield report.rebuilt(rebuild)
        if "memory" in options.only:
            memory = measure_memory(bench)
            yield report.remembered(memory)
    except Invalid as error:
        failure = error
    else:
        failure = None
    if sides or memory:
        yield f"{report.figures(sides, memory, options)}\n\n{report.LEGEND}"
    if sides or memory or crowd:
        yield report.targets(sides, big_events, rebuild, memory, crowd, options)
        yield from report.doubts(sides)
    if failure:
        raise failure
    durability = ", ".join(f"{name} {query(bench.url, f'SHOW {name}')}" for name in ("fsync", "synchronous_commit"))
    yield (
        f"{options.connections} requests at once, one worker, reviews {'off' if options.no_reviews else 'on'}, "
        f"{options.rounds} rounds of {options.seconds:g} s. "
        f"The run took {time.monotonic() - started:.0f} s.\n{hardware()}, "
        f"Postgres {query(bench.url, 'SHOW server_version')} ({durability}).\n"
        "The server, Postgres and the load generator share these cores."
    )


@contextmanager
def postgres_for_all_sides(folder):
    """All sides run at once, and each one on eventsourcing has a connection for every thread."""
    on_eventsourcing = sum(row.startswith("eventsourcing") for row in ROWS)
    needed = USUAL_CONNECTIONS + on_eventsourcing * max(tuning["threads"] for tuning in TUNINGS)
    with own_postgres(folder) as url:  # the setting takes effect at the next start
        query(url, f"ALTER SYSTEM SET max_connections = {needed}")
    with own_postgres(folder) as url:
        yield url


def main():
    options = read_options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers and Postgres are stopped
    gc.set_threshold(200_000)  # a collection in the generator would show as the server's latency
    with (
        tempfile.TemporaryDirectory(prefix="tablelog-speed-") as scratch,
        postgres_for_all_sides(options.keep or Path(scratch)) as url,
    ):
        try:
            for part in measure(Bench(options, url, scratch)):
                print(f"\n{part}", flush=True)
        except Invalid as error:
            sys.exit("\n".join([f"The run is invalid. {error}", *getattr(error, "__notes__", [])]))


if __name__ == "__main__":
    main()
