"""Moves with one webhook on every event, against moves with none: `python -m tests.benchmarks.webhooks`.

Two servers take turns. In a round, 64 connections send moves as fast as they are answered. The receiver is a process
on loopback that only answers 204. The queue is what it has yet to get when the round's last move is answered.
"""

import argparse
import asyncio
import multiprocessing
import socket
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import httptools
import uvloop

from service.postgres.embedded import own_postgres
from tests.benchmarks.speed.bench import Bench
from tests.benchmarks.speed.machine import hardware
from tests.benchmarks.speed.sides import Product
from tests.support.server import ok, running_server
from tests.support.watching import eventually


def receive(listener, count):
    class Answering(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.parser, self.body = transport, httptools.HttpRequestParser(self), []

        def data_received(self, data):
            self.parser.feed_data(data)

        def on_body(self, body):
            self.body.append(body)

        def on_message_complete(self):
            count.value += b"".join(self.body).count(b'"type":"game.event"')
            self.body.clear()
            self.transport.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    async def serve():
        await (await asyncio.get_running_loop().create_server(Answering, sock=listener)).serve_forever()

    uvloop.run(serve())


class Hooked(Product):
    def subscribe(self, server, port, count):
        ok(
            server.admin.post(
                "/v1/webhooks",
                {"url": f"http://127.0.0.1:{port}/", "types": ["game.event"], "batch": self.bench.options.batch},
            )
        )
        self.count, self.before, self.queues = count, self.expected_events, []

    def waiting(self):
        return self.expected_events - self.before - self.count.value

    def finish_round(self, burst):
        queue, began = self.waiting() + len(burst.latencies_s), time.monotonic()
        eventually(lambda: self.waiting() + len(burst.latencies_s) <= 0, "the deliveries", 600)
        self.queues.append((queue, time.monotonic() - began))

    def _send(self, lanes, seconds):
        eventually(lambda: self.waiting() <= 0, "the deliveries of new tables", 600)
        return super()._send(lanes, seconds)


def measure(bench, stack):
    listener, count = stack.enter_context(socket.create_server(("127.0.0.1", 0))), multiprocessing.RawValue("q")
    receiver = multiprocessing.Process(target=receive, args=(listener, count), daemon=True)
    receiver.start()
    stack.callback(receiver.kill)
    sides = []
    for name, kind in (("plain", Product), ("hooked", Hooked)):
        url, settings = bench.database(name), {"send_webhooks": True, "webhook_hosts": "127.0.0.1"}
        server = stack.enter_context(running_server(url, bench.data_dir(name), **settings))
        bench.server_pids.append(server.process.pid)
        sides.append(kind(bench, name, (server.process.pid, urlsplit(server.url).port), url))
    plain, hooked = sides
    hooked.subscribe(server, listener.getsockname()[1], count)
    for side in sides:
        side.warm_up()
    ratios = []
    for number in range(bench.options.rounds):
        seconds = bench.options.seconds * (1, 4)[number % 2]  # a queue that grows is longer after a longer round
        without, with_one = (side.run(seconds) for side in sides)
        queue, drained_s = hooked.queues[-1]
        ratios.append(with_one.rate / without.rate)
        print(
            f"{seconds:g} s: {without.rate:,.0f} moves/s without, {with_one.rate:,.0f} with, {ratios[-1]:.2f}×. "
            f"Queue at the end: {queue:,} of {with_one.moves:,} moves, gone after {drained_s:.2f} s. "
            f"Server and Postgres CPU a move: {without.cost_s * 1e6:.0f} and {with_one.cost_s * 1e6:.0f} µs "
            f"(Postgres {without.postgres_s / without.moves * 1e6:.0f} "
            f"and {with_one.postgres_s / with_one.moves * 1e6:.0f}).",
            flush=True,
        )
    plain.check_log()
    hooked.check_log()
    assert hooked.waiting() == 0, "An event was delivered twice."
    print(f"Median: {median(ratios):.2f}×, with the server's CPU for the queue counted as time. {hardware()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2.0)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--batch", type=int, default=1, help="messages in one post")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, own_postgres(Path(scratch)) as url, ExitStack() as stack:
        measure(Bench(options, url, scratch), stack)
