"""The server's memory after a move in each of many unfinished games, while many streams are open."""

import resource
import socket
import threading
from collections import deque
from contextlib import ExitStack, contextmanager

from msgspec import Struct

from tests.benchmarks.speed.bench import query, say, wait_for_lake
from tests.benchmarks.speed.copies import copy_tables
from tests.benchmarks.speed.games import SCRIPTS, SEATS, Table, script
from tests.benchmarks.speed.load import HOST, STALL_S, Burst, Invalid, raw_request
from tests.benchmarks.speed.machine import memory_mb
from tests.benchmarks.speed.sides import Product, Round, timed

SAMPLE_EVERY_S = 0.5


class Memory(Struct):
    games: int
    streams: int
    idle_mb: float
    final_mb: float
    peak_mb: float
    moves: Round


def measure_memory(bench):
    options, url = bench.options, bench.database("memory")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # the server inherits it
    with bench.product("memory", url) as (pid, port), ExitStack() as stack:
        idle_mb, _ = memory_mb(pid)
        peaks_mb = stack.enter_context(_sampled_peaks(pid))
        say(f"Starting {options.games:,} games")
        tables = [Table.new(script(SEATS, number % SCRIPTS), 0) for number in range(options.games)]
        laid = copy_tables(url, tables)
        watched = [tables[number * len(tables) // options.streams] for number in range(options.streams)]
        streams = [stack.enter_context(_stream(port, table)) for table in watched]
        say(f"Making a move in each, with {len(streams):,} streams open")
        requests = [table.request(0) for table in tables]
        lanes = [deque(requests[lane :: options.connections]) for lane in range(options.connections)]
        moves = timed(bench, [pid], Burst(port, lanes))
        for stream in streams:
            _read_until(stream, b"id: 2\n")
        wait_for_lake(url)
        bench.settle()
        final_mb, peak_mb = memory_mb(pid)
        for stream in streams:
            _check_open(stream)
    if (stored := query(url, Product.count_events)) != laid + moves.moves:
        raise Invalid(f"The log holds {stored} events after {moves.moves} moves in {len(tables)} games.")
    return Memory(len(tables), len(streams), idle_mb, final_mb, max([peak_mb, *peaks_mb]), moves)


@contextmanager
def _sampled_peaks(pid):
    """A child process that ends takes its peak with it, so the tree is also sampled."""
    peaks_mb, over = [], threading.Event()

    def sample():
        while not over.wait(SAMPLE_EVERY_S):
            peaks_mb.append(memory_mb(pid)[1])

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks_mb
    finally:
        over.set()
        sampler.join()


@contextmanager
def _stream(port, table):
    with socket.create_connection((HOST, port), STALL_S) as stream:
        stream.sendall(raw_request("GET", f"/v1/games/{table.id}/stream", table.spectator_token))
        head = _read_until(stream, b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200 "):
            raise Invalid(f"A stream was refused: {head[:600]!r}")
        yield stream


def _read_until(stream, wanted):
    received = b""
    while wanted not in received:
        more = stream.recv(65536)
        received += more
        if not more or received.count(b": heartbeat") > 200:
            raise Invalid(f"A stream did not send {wanted!r}: {received[-300:]!r}")
    return received


def _check_open(stream):
    stream.setblocking(False)
    tail = b""
    try:
        while more := stream.recv(65536):
            tail = tail[-16:] + more
    except BlockingIOError:
        if not tail.endswith(b"\r\n0\r\n\r\n"):
            return
    raise Invalid("A stream ended before the memory was read.")
