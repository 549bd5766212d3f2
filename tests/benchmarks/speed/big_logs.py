"""Large logs, made inside Postgres by copying a few real games under random ids, and the rebuild of one."""

import math
import resource
import time
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from service.store.migrate import migrate
from tests.benchmarks.speed.bench import query, say
from tests.benchmarks.speed.games import SCRIPTS, SEATS, lay_tables, script
from tests.benchmarks.speed.load import Invalid
from tests.benchmarks.speed.machine import cpu_s
from tests.support.server import tablelog

COPIES_PER_STATEMENT = 20

# Every copied move has an idempotency digest. The hashes are of the right size, but do not chain.
COPY_GAMES = """
WITH copies AS MATERIALIZED (
    SELECT gen_random_uuid() AS id, original FROM unnest(%(originals)s::uuid[]) original, generate_series(1, %(copies)s)
), new_games AS (
    INSERT INTO games (id, app, secret, seeds, card_set, imported, tags)
    SELECT c.id, app, secret, seeds, card_set, imported, tags
    FROM copies c JOIN games g ON g.id = c.original WHERE %(whole)s
), new_seats AS (
    INSERT INTO seats (game, seat, player)
    SELECT c.id, seat, player FROM copies c JOIN seats s ON s.game = c.original WHERE %(whole)s
)
INSERT INTO events (game, app, status, to_act, version, request_span, request, fingerprint, hash, body)
SELECT c.id, e.app, e.status, e.to_act, e.version, 1, uuid_send(gen_random_uuid()), substr(e.hash, 1, 16), e.hash,
       CASE WHEN e.version = 1 THEN replace(e.body, c.original::text, c.id::text) ELSE e.body END
FROM copies c, LATERAL (SELECT * FROM events WHERE game = c.original ORDER BY version) e
"""


def fill(url, events, *, whole):
    """Bring the log to at least that many events, and return its size.

    Unless `whole`, only events are copied, so that a server's projector has no backlog to work off.
    """
    migrate(url)
    held = query(url, "SELECT count(*) FROM events")
    if held >= events:
        return held
    say(f"Filling a log from {held:,} to {events:,} events")
    # A log that grew over months would not be vacuumed whole in the minute that is measured.
    query(url, "ALTER TABLE events SET (autovacuum_enabled = false)")
    scripts = [script(SEATS, number) for number in range(min(SCRIPTS, 1 + events // 1_000))]
    originals = [table.id for table in lay_tables(url, [(each, len(each.moves)) for each in scripts])]
    size = sum(1 + len(each.moves) for each in scripts)
    copies = math.ceil((events - held) / size) - 1

    def copy(done):
        query(
            url,
            COPY_GAMES,
            {"originals": originals, "copies": min(COPIES_PER_STATEMENT, copies - done), "whole": whole},
        )

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(copy, range(0, copies, COPIES_PER_STATEMENT)))
    query(url, "ANALYZE")
    query(url, "CHECKPOINT")
    return query(url, "SELECT count(*) FROM events")


class Rebuild(Struct):
    events: int
    games: int
    elapsed_s: float
    command_s: float
    postgres_s: float
    start_up_s: float


def time_rebuild(bench):
    """The whole command by the wall clock, start-up included, with no server running and no projection left."""
    url = bench.database("rebuild")
    migrate(url)

    def rebuild():
        started = time.perf_counter()
        done = tablelog("rebuild", process=True, database_url=url, data_dir=bench.data_dir("rebuild"))
        if done.returncode:
            raise Invalid(f"tablelog rebuild failed: {done.stdout}{done.stderr}")
        return time.perf_counter() - started

    def clocks():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return children.ru_utime + children.ru_stime, cpu_s(bench.postgres_pid)

    start_up_s = rebuild()
    events = fill(url, bench.options.rebuild_events, whole=True)
    query(url, "TRUNCATE summaries, snapshots")
    say(f"Rebuilding from {events:,} events")
    bench.settle()
    before = clocks()
    elapsed_s = rebuild()
    command_s, postgres_s = (end - start for start, end in zip(before, clocks(), strict=True))
    games = query(url, "SELECT count(*) FROM games")
    summarised = query(url, "SELECT sum(version) FROM summaries WHERE status = 'finished'")
    in_lake = query(url, "SELECT count(DISTINCT game) FROM lake_games WHERE segment IS NOT NULL")
    if (summarised, in_lake) != (events, games):
        raise Invalid(
            f"The rebuild summarised {summarised} of {events} events; the lake has {in_lake} of {games} games."
        )
    return Rebuild(events, games, elapsed_s, command_s, postgres_s, start_up_s)
