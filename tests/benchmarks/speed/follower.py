"""A backend that follows the feed of all games, and counts its events."""

import socket
import threading
from contextlib import suppress

from tests.benchmarks.speed.load import HOST, STALL_S, Invalid, raw_request
from tests.support.server import ADMIN_KEY

EVENT = b"\ndata: "


class Follower:
    """`events` starts at the number that the log holds already."""

    def __init__(self, port, events):
        self.events, self._changed = events, threading.Condition()
        self._stream = socket.create_connection((HOST, port), STALL_S)
        self._stream.sendall(raw_request("GET", "/v1/feed/stream?after=now", ADMIN_KEY))
        if not (head := self._stream.recv(65536)).startswith(b"HTTP/1.1 200 "):
            raise Invalid(f"The feed was refused: {head[:600]!r}")
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        unfinished = b""
        with suppress(OSError):
            while more := self._stream.recv(2**20):
                received = unfinished + more
                unfinished = received[1 - len(EVENT) :]
                with self._changed:
                    self.events += received.count(EVENT)
                    self._changed.notify()

    def wait_for(self, events):
        with self._changed:
            self._changed.wait_for(lambda: self.events >= events, STALL_S)
        if self.events != events:
            raise Invalid(f"The feed has told of {self.events} events, but {events} were acknowledged.")

    def close(self):
        with self._stream, suppress(OSError):
            self._stream.shutdown(socket.SHUT_RDWR)
        self._reader.join()
