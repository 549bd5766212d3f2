"""The load generator. It shares the cores with what it measures, so it only sends ready bytes and reads the status."""

import asyncio
from time import perf_counter

import uvloop

HOST = "127.0.0.1"
STALL_S = 120


class Invalid(Exception):
    """The run did not do what it claims to measure, so it has no figures."""


def raw_request(method, path, token, body=b"", headers=()):
    lines = [f"{method} {path} HTTP/1.1", f"Host: {HOST}", f"Authorization: Bearer {token}", *headers]
    if body:
        lines += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
    return "\r\n".join([*lines, "", ""]).encode() + body


class Burst:
    """Each lane is a deque of requests for one keep-alive connection, which sends the next when one is answered.

    With `seconds` it ends then, or as soon as one lane is empty, so that all are busy throughout.
    With none it ends when every lane is empty. Either way it waits for the answers that are due.
    """

    def __init__(self, port, lanes, seconds=None, status=201):
        self.port, self.lanes, self.seconds = port, [lane for lane in lanes if lane], seconds
        self.status_line = b"HTTP/1.1 %d " % status
        self.latencies_s = []
        self.answer_bytes = 0

    def run(self):
        uvloop.run(self.send())
        return self

    async def send(self):
        loop = asyncio.get_running_loop()
        self.finished, self.busy = loop.create_future(), len(self.lanes)
        clients = [_Client(self, lane) for lane in self.lanes]
        try:
            for client in clients:
                await loop.create_connection(lambda client=client: client, HOST, self.port)
            started = self.started = perf_counter()
            self.deadline = started + (self.seconds or float("inf"))
            for client in clients:
                client.send(perf_counter())
            while not self.finished.done():
                answered = len(self.latencies_s)
                await asyncio.wait([self.finished], timeout=STALL_S)
                if not self.finished.done() and answered == len(self.latencies_s):
                    raise Invalid(f"The server answered nothing for {STALL_S} s.")
            self.elapsed_s = self.finished.result() - started
        finally:
            self.finished.cancel()
            for client in clients:
                if client.transport:
                    client.transport.close()

    def fail(self, why):
        if not self.finished.done():
            self.finished.set_exception(Invalid(why))


class _Client(asyncio.Protocol):
    def __init__(self, burst, lane):
        self.burst, self.lane = burst, lane
        self.transport = None
        self.received, self.size = b"", 0
        self.resting = False

    def connection_made(self, transport):
        self.transport = transport

    def connection_lost(self, error):
        if not self.resting:
            self.burst.fail("The server closed a connection.")

    def send(self, now):
        self.sent_at = now
        self.transport.write(self.lane.popleft())

    def data_received(self, data):
        data = self.received = self.received + data
        burst = self.burst
        if not self.size:
            head = data.find(b"\r\n\r\n")
            if head < 0:
                return
            length = data.find(b"content-length:", 0, head)
            if length < 0:
                return burst.fail(f"An answer has no length: {data[:600]!r}")
            self.size = head + 4 + int(data[length + 15 : data.index(b"\r", length)])
        if len(data) < self.size:
            return
        if len(data) > self.size or not data.startswith(burst.status_line):
            return burst.fail(f"Expected {burst.status_line.decode()}but got {data[:600]!r}")
        now = perf_counter()
        burst.latencies_s.append(now - self.sent_at)
        burst.answer_bytes += self.size
        self.received, self.size = b"", 0
        if self.lane and now < burst.deadline:
            return self.send(now)
        if burst.seconds:
            burst.deadline = 0
        self.resting = True
        burst.busy -= 1
        if not burst.busy and not burst.finished.done():
            burst.finished.set_result(now)
