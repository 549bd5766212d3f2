"""How long a move takes to reach every spectator of its game, against a move that nobody watches."""

import asyncio
from collections import deque
from statistics import median
from time import perf_counter

import uvloop
from msgspec import Struct

from tests.benchmarks.speed.bench import say
from tests.benchmarks.speed.games import SEATS, lay_tables, script
from tests.benchmarks.speed.load import HOST, STALL_S, Burst, Invalid, raw_request
from tests.benchmarks.speed.machine import cpu_s

MOVES_A_ROUND = 10


class Crowd(Struct):
    """Each round has the median time of a lone move, and that from sending a move until the last spectator has it."""

    spectators: int
    rounds: list[tuple[float, float]]
    server_s: float  # its CPU for one watched move


class _Spectator(asyncio.Protocol):
    """It checks that each version comes once, in order."""

    def __init__(self, audience, request):
        self.audience, self.request, self.received, self.version = audience, request, b"", 0

    def connection_made(self, transport):
        self.transport = transport
        transport.write(self.request)

    def data_received(self, data):
        *messages, self.received = (self.received + data).split(b"\n\n")
        for message in messages:
            if b"\ndata: " in message:
                self.version += 1
                self.audience.heard(b"id: %d\n" % self.version in message)


class _Audience:
    def __init__(self, size):
        self.size = size

    def expect(self):
        self.waiting, self.reached = self.size, asyncio.get_running_loop().create_future()

    def heard(self, in_order):
        self.waiting -= 1
        if not in_order:
            self.reached.set_exception(Invalid("A spectator's stream has a gap or a repeat."))
        elif not self.waiting:
            self.reached.set_result(perf_counter())

    async def reached_at(self):
        try:
            return await asyncio.wait_for(self.reached, STALL_S)
        except TimeoutError:
            raise Invalid(f"{self.waiting} spectators heard nothing.") from None


def measure_crowd(bench):
    say(f"A move before {bench.options.spectators:,} spectators")
    url = bench.database("crowd")
    with bench.product("crowd", url) as (pid, port):
        tables = lay_tables(url, [(script(SEATS, 0), 0)] * 2)
        bench.settle()
        return uvloop.run(_measure(bench.options, pid, port, *tables))


async def _measure(options, pid, port, lone, watched):
    async def move(table, indexes):
        burst = Burst(port, [deque(map(table.request, indexes))])
        await burst.send()
        return burst

    loop, audience = asyncio.get_running_loop(), _Audience(options.spectators)
    request = raw_request("GET", f"/v1/games/{watched.id}/stream", watched.spectator_token)
    spectators = [_Spectator(audience, request) for _ in range(audience.size)]
    audience.expect()
    for each in spectators:
        await loop.create_connection(lambda each=each: each, HOST, port)
    await audience.reached_at()
    rounds, server_s = [], 0.0
    moves = min(options.rounds * MOVES_A_ROUND, len(lone.script.moves) // MOVES_A_ROUND * MOVES_A_ROUND)
    for first in range(0, moves, MOVES_A_ROUND):
        indexes, took_s = range(first, first + MOVES_A_ROUND), []
        lone_s = median((await move(lone, indexes)).latencies_s)
        server_s -= cpu_s(pid)
        for index in indexes:
            audience.expect()
            started = (await move(watched, [index])).started
            took_s.append(await audience.reached_at() - started)
        server_s += cpu_s(pid)
        rounds.append((lone_s, median(took_s)))
    for each in spectators:
        each.transport.close()
    return Crowd(audience.size, rounds, server_s / moves)
