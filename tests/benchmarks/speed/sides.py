"""The sides that are compared. Each has a server and a database of its own, and is timed in short rounds."""

import math
import shutil
import signal
import subprocess
import time
from collections import deque
from itertools import cycle
from random import Random

import msgspec
from msgspec import Struct

from tests.benchmarks.speed.bench import lake_is_behind, query, wait_for_lake
from tests.benchmarks.speed.copies import copy_tables
from tests.benchmarks.speed.follower import Follower
from tests.benchmarks.speed.games import SCRIPTS, SEATS, Table, script
from tests.benchmarks.speed.load import Burst, Invalid, raw_request
from tests.benchmarks.speed.machine import cpu_s, machine_cpu_s, memory_mb, tree
from tests.support.server import ADMIN_KEY

HEADROOM = 1.3  # a round has this many more requests ready than the best rate so far would use
WARM_UP_S = 0.3
PROFILE_S = 5
TOP_RATE = 20_000  # moves a second that no server here reaches


class Round(Struct):
    moves: int
    elapsed_s: float
    server_s: float
    postgres_s: float
    generator_s: float
    others_s: float
    p50_s: float
    p99_s: float
    answer_bytes: int
    later_s: float = 0.0  # the server's CPU for what it had put off until after the round

    @property
    def rate(self):
        return self.moves / self.elapsed_s

    @property
    def cost_s(self):
        """Without `later_s`, which depends on how many games happened to end in the round."""
        return (self.server_s + self.postgres_s) / self.moves


def timed(bench, server_pids, burst, finish=lambda: None):
    """`finish` waits for work that the burst has left behind. The servers' CPU for that counts as time too."""

    def clocks():
        return cpu_s(*server_pids), cpu_s(bench.postgres_pid), time.process_time(), machine_cpu_s()

    before = clocks()
    burst.run()
    answered_s = cpu_s(*server_pids)
    finish()
    elapsed_s = burst.elapsed_s + cpu_s(*server_pids) - answered_s
    *ours, machine = (end - start for start, end in zip(before, clocks(), strict=True))
    took = sorted(burst.latencies_s)
    percentiles = took[len(took) // 2], took[len(took) * 99 // 100]
    return Round(len(took), elapsed_s, *ours, max(0, machine - sum(ours)), *percentiles, burst.answer_bytes)


class Side:
    """A lane makes one move at each of its tables in turn, and starts a new game at a table whose game has ended.

    First games start at any point, so that a round has the mix of whole games: deals, scoring and endings too.
    """

    minimal = True
    count_events = None

    def __init__(self, bench, name, server, database_url=None, games=("immunity",), tables=0):
        self.bench, self.name, self.database_url, self.games = bench, name, database_url, games
        self.pid, self.port = server
        self.pids = [self.pid]
        self.lanes = [deque() for _ in range(bench.options.connections)]
        self.best_rate, self.luck = 3_000, Random(0)
        self.rounds, self.lone, self.sustained = [], None, None
        self.expected_events = query(database_url, self.count_events) if self.count_events else 0
        self.tables_each = math.ceil(max(1, tables / len(self.lanes)))
        self.tables = [
            deque(
                self.next_table(games[(lane + at) % len(games)], self.luck.random()) for at in range(self.tables_each)
            )
            for lane in range(len(self.lanes))
        ]
        self.lay_first([table for ring in self.tables for table in ring])

    def next_table(self, game, share_played=0.0):
        chosen = script(SEATS, self.luck.randrange(SCRIPTS // len(self.games)), game)
        return Table.new(chosen, int(len(chosen.moves) * share_played))

    def lay_first(self, tables):
        self.lay(tables)

    def lay(self, tables):
        """Put them on the server, and count their events."""

    def catch_up(self):
        """Let the server finish what it has put off, which would otherwise run during another side's round."""

    def finish_round(self, burst):
        """Wait for whatever belongs to a round beside its answers."""

    def close(self):
        pass

    def _fill(self, lanes, moves_each):
        """A table's `played` counts the requests that are ready, too."""
        new = []
        for lane, ring in zip(lanes, self.tables, strict=False):
            while len(lane) < moves_each:
                table = ring.popleft()
                if table.played == len(table.script.moves):
                    table = self.next_table(table.script.game)
                    new.append(table)
                lane.append(table.request(table.played, self.minimal))
                ring.append(msgspec.structs.replace(table, played=table.played + 1))
        if new:
            self.lay(new)

    def _prepare(self, lanes, moves_each):
        self._fill(lanes, moves_each)
        self.catch_up()
        self.bench.settle(*self.pids)

    def _send(self, lanes, seconds):
        burst = Burst(self.port, lanes, seconds)
        done = timed(self.bench, self.pids, burst, lambda: self.finish_round(burst))
        self.expected_events += done.moves
        self.best_rate = max(self.best_rate, done.rate)
        return done

    def _moves_each(self, seconds):
        return 1 + HEADROOM * self.best_rate * seconds / len(self.lanes)

    def run(self, seconds=None, moves_each=None):
        """For that long, or else that many moves in each lane."""
        self._prepare(self.lanes, moves_each or self._moves_each(seconds))
        done = self._send(self.lanes, seconds)
        before_s = cpu_s(self.pid)
        self.catch_up()
        done.later_s = cpu_s(self.pid) - before_s
        return done

    def warm_up(self):
        self.run(min(WARM_UP_S, self.bench.options.seconds))

    def time_lone_client(self):
        seconds = min(0.5, self.bench.options.seconds)
        self._prepare(self.lanes[:1], 1 + 2_000 * seconds)
        self.lone = self._send(self.lanes[:1], seconds)

    def profile(self, folder, seconds):
        """An extra round, which counts in no figure. py-spy writes one line for each stack, with its samples."""
        folder.mkdir(parents=True, exist_ok=True)
        output = folder / f"{self.name}.txt"
        output.unlink(missing_ok=True)
        self._prepare(self.lanes, self._moves_each(seconds))
        command = [shutil.which("py-spy"), "record", f"--pid={self.pid}", f"--output={output}", "--format=raw"]
        command += ["--subprocesses", "--nonblocking", "--rate=250"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as spy:
            try:
                said = spy.stdout.readline()  # it has attached
                self._send(self.lanes, seconds)
            finally:
                spy.send_signal(signal.SIGINT)
            said += spy.stdout.read()
        if not output.exists():
            raise Invalid(f"py-spy wrote no profile: {said}")
        return output

    def check_log(self):
        if self.count_events and (stored := query(self.database_url, self.count_events)) != self.expected_events:
            raise Invalid(f"{self.name}: the log holds {stored} events, but {self.expected_events} were acknowledged.")


class Product(Side):
    count_events = "SELECT count(*) FROM events"

    def catch_up(self):
        if lake_is_behind(self.database_url):
            self.wake_projector()
            wait_for_lake(self.database_url)

    def wake_projector(self):
        """By asking for fresh statistics. These are of few games, so they cost little."""
        wake = raw_request("GET", "/v1/stats/domination/seat-advantage?fresh=true", ADMIN_KEY)
        Burst(self.port, [deque([wake])], status=200).run()

    def lay(self, tables):
        self.expected_events += copy_tables(self.database_url, tables)
        self.read(self.port, tables)  # a server has in memory the games that it created

    def read(self, port, tables):
        reads = [raw_request("GET", f"/v1/games/{table.id}", table.spectator_token) for table in tables]
        Burst(port, [deque(reads[lane::16]) for lane in range(16)], status=200).run()


class WithView(Product):
    minimal = False


class Late(Product):
    """The last quarter of twelve rounds among twelve seats."""

    def next_table(self, game, share_played=0.0):
        chosen = script(12, self.luck.randrange(2))
        return Table.new(chosen, int(len(chosen.moves) * (9 + self.luck.random()) / 12))


class Followed(Product):
    """One stream follows the feed, and a round lasts until that has told of every move."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.follower = Follower(self.port, self.expected_events)

    def finish_round(self, burst):
        self.follower.wait_for(self.expected_events + len(burst.latencies_s))

    def catch_up(self):
        self.follower.wait_for(self.expected_events)
        super().catch_up()

    def close(self):
        self.follower.close()


class Many(Followed):
    """Its server has only just started, and has none of the tables in memory until `first_moves` has run."""

    def most_moves(self):
        """At one table, in the whole run."""
        options = self.bench.options
        seconds = (options.rounds + 2) * options.seconds + (PROFILE_S if options.profile else 0)
        return 2 + math.ceil(TOP_RATE * seconds / (self.tables_each * len(self.lanes)))

    def lay_first(self, tables):
        self.expected_events += copy_tables(self.database_url, tables, self.most_moves())
        query(self.database_url, "VACUUM ANALYZE")
        query(self.database_url, "CHECKPOINT")
        wait_for_lake(self.database_url)
        serving = tree(self.pid).keys()
        self.wake_projector()
        self.statistics_pids = tree(self.pid).keys() - serving

    def serving_peak_mb(self):
        """Without the statistics' process, which runs only because the benchmark wakes the projector through it."""
        return memory_mb(self.pid, without=self.statistics_pids)[1]

    def first_moves(self, rounds):
        """Rounds that together make one move at each table."""
        shares = [len(range(number, self.tables_each, rounds)) for number in range(rounds)]
        return (self.run(moves_each=share) for share in shares if share)

    def time_lone_client(self):
        """One lane alone would come back to its tables too soon."""


class Elsewhere(Many):
    """Two servers take turns to make one move at each table. The first one's feed is followed."""

    def __init__(self, bench, name, server, database_url, other, **options):
        super().__init__(bench, name, server, database_url, **options)
        self.pids.append(other[0])
        self.ports = [self.port, other[1]]
        self.turns = cycle(self.ports)

    def most_moves(self):
        return 2 * (self.bench.options.rounds + 2)

    def lay(self, tables):
        self.expected_events += copy_tables(self.database_url, tables)
        for port in self.ports:
            self.read(port, tables)

    def _send(self, lanes, seconds):
        self.port = next(self.turns)
        return super()._send(lanes, seconds)

    def run(self, seconds=None, moves_each=None):
        turns = [Side.run(self, moves_each=self.tables_each) for _ in self.ports]
        both = Round(*map(sum, zip(*map(msgspec.structs.astuple, turns), strict=True)))
        return msgspec.structs.replace(both, p50_s=both.p50_s / 2, p99_s=both.p99_s / 2)


class OnEventsourcing(Side):
    count_events = "SELECT count(*) FROM games_events"

    def __init__(self, bench, name, server, database_url, **options):
        Burst(server[1], [deque([raw_request("GET", "/", "")])], status=404).run()  # it has made its table
        super().__init__(bench, name, server, database_url, **options)

    def lay(self, tables):
        creations = deque()
        for chosen in {table.script for table in tables}:
            games = [(table.id, table.played, table.seat_tokens) for table in tables if table.script is chosen]
            body = {"game": chosen.game, "secret": chosen.secret, "moves": chosen.moves, "tables": games}
            creations.append(raw_request("POST", "/v1/games", "", msgspec.json.encode(body)))
        Burst(self.port, [creations]).run()
        self.expected_events += len(tables)

    def time_lone_client(self):
        if self.tables_each == 1:
            super().time_lone_client()
