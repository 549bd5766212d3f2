"""The sides that are compared. Each has a server and a database of its own, and is timed in short rounds."""

import secrets
import shutil
import signal
import subprocess
import time
from collections import deque
from uuid import uuid4

import msgspec
from msgspec import Struct

from tests.benchmarks.speed.bench import lake_is_behind, query, wait_for_lake
from tests.benchmarks.speed.games import SCRIPTS, SEATS, Table, lay_tables, script
from tests.benchmarks.speed.load import Burst, Invalid, raw_request
from tests.benchmarks.speed.machine import cpu_s, machine_cpu_s
from tests.support.server import ADMIN_KEY

HEADROOM = 1.3  # a round has this many more requests ready than the best rate so far would use
WARM_UP_S = 0.3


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


def timed(bench, server_pid, burst):
    def clocks():
        return cpu_s(server_pid), cpu_s(bench.postgres_pid), time.process_time(), machine_cpu_s()

    before = clocks()
    burst.run()
    *ours, machine = (end - start for start, end in zip(before, clocks(), strict=True))
    took = sorted(burst.latencies_s)
    percentiles = took[len(took) // 2], took[len(took) * 99 // 100]
    return Round(len(took), burst.elapsed_s, *ours, max(0, machine - sum(ours)), *percentiles, burst.answer_bytes)


class Side:
    """A lane plays one game after another. First games start at different points, so that any round
    has the mix of a whole game: deals, scoring and endings too."""

    minimal = True
    count_events = None

    def __init__(self, bench, name, server, database_url=None):
        self.bench, self.name, self.database_url = bench, name, database_url
        self.pid, self.port = server
        self.lanes = [deque() for _ in range(bench.options.connections)]
        self.games, self.best_rate = 0, 3_000
        self.rounds, self.lone, self.sustained = [], None, None
        self.expected_events = query(database_url, self.count_events) if self.count_events else 0

    def next_game(self):
        """Its script, and how many of the moves are made beforehand."""
        chosen = script(SEATS, self.games % SCRIPTS)
        return chosen, len(chosen.moves) * self.games // len(self.lanes) if self.games < len(self.lanes) else 0

    def lay(self, wanted):
        return [
            Table(script, played, str(uuid4()), [secrets.token_urlsafe(35) for _ in range(script.seats)], "")
            for script, played in wanted
        ]

    def catch_up(self):
        """Let the server finish what it has put off, which would otherwise run during another side's round."""

    def _fill(self, lanes, moves_each):
        while short := [lane for lane in lanes if len(lane) < moves_each]:
            wanted = []
            for _ in short:
                wanted.append(self.next_game())
                self.games += 1
            for lane, table in zip(short, self.lay(wanted), strict=True):
                lane.extend(table.requests(self.minimal))
                self.expected_events += 1 + table.played

    def _prepare(self, lanes, seconds, rate):
        self._fill(lanes, 1 + HEADROOM * rate * seconds / len(lanes))
        self.catch_up()
        self.bench.settle()

    def _send(self, lanes, seconds):
        done = timed(self.bench, self.pid, Burst(self.port, lanes, seconds))
        self.expected_events += done.moves
        self.best_rate = max(self.best_rate, done.rate)
        return done

    def run(self, seconds):
        self._prepare(self.lanes, seconds, self.best_rate)
        done = self._send(self.lanes, seconds)
        before_s = cpu_s(self.pid)
        self.catch_up()
        done.later_s = cpu_s(self.pid) - before_s
        return done

    def warm_up(self):
        self.run(min(WARM_UP_S, self.bench.options.seconds))

    def time_lone_client(self):
        seconds = min(0.5, self.bench.options.seconds)
        self._prepare(self.lanes[:1], seconds, 2_000)
        self.lone = self._send(self.lanes[:1], seconds)

    def profile(self, folder, seconds):
        """An extra round, which counts in no figure. py-spy writes one line for each stack, with its samples."""
        folder.mkdir(parents=True, exist_ok=True)
        output = folder / f"{self.name}.txt"
        output.unlink(missing_ok=True)
        self._prepare(self.lanes, seconds, self.best_rate)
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
            # Asking for fresh statistics wakes the projector. These are of no games, so they cost little.
            wake = raw_request("GET", "/v1/stats/domination/seat-advantage?fresh=true", ADMIN_KEY)
            Burst(self.port, [deque([wake])], status=200).run()
            wait_for_lake(self.database_url)

    def lay(self, wanted):
        tables = lay_tables(self.database_url, wanted)
        # A server has in memory the games that it created. Seat tokens are still first seen during a round.
        reads = deque(raw_request("GET", f"/v1/games/{table.id}", table.spectator_token) for table in tables)
        Burst(self.port, [reads], status=200).run()
        return tables


class WithView(Product):
    minimal = False


class Late(Product):
    """The last quarter of twelve rounds among twelve seats."""

    def next_game(self):
        chosen = script(12, self.games // 32 % 2)
        rounds_played = 9 + self.games % len(self.lanes) / len(self.lanes)
        return chosen, int(len(chosen.moves) * rounds_played / 12)


class OnEventsourcing(Side):
    count_events = "SELECT count(*) FROM games_events"

    def __init__(self, bench, name, server, database_url):
        Burst(server[1], [deque([raw_request("GET", "/", "")])], status=404).run()  # it has made its table
        super().__init__(bench, name, server, database_url)

    def lay(self, wanted):
        tables, creations = super().lay(wanted), deque()
        for table in tables:
            game = {"id": table.id, "secret": table.script.secret, "seat_tokens": table.seat_tokens}
            body = msgspec.json.encode(game | {"moves": table.script.moves[: table.played]})
            creations.append(raw_request("POST", "/v1/games", "", body))
        Burst(self.port, [creations]).run()
        return tables
