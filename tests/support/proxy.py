"""A loopback proxy that can hold or cut one chosen exchange, in front of a server or of Postgres."""

import select
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from psycopg.conninfo import conninfo_to_dict

from service.store.appends import APPEND

COMMIT = APPEND.partition("(")[0].encode() + b"("  # how a commit to the log begins on the wire
MOVE = b'"move"'
WAIT_S = 60


class Trap:
    """Springs on the first bytes from a client that hold `marker`. It runs `action`, and cuts the connection:

    `before` they are passed on, `during` the peer's work on them, or `after` its answer has come, which is dropped.
    With `cut=False` the exchange goes on once `action` has returned.
    """

    def __init__(self, marker, when, action=lambda: None, cut=True):
        self.marker, self.when, self.action, self.cut = marker, when, action, cut
        self.sprung = threading.Event()

    def wait(self):
        assert self.sprung.wait(WAIT_S), f"Nothing that holds {self.marker} came by."


class Proxy:
    def __init__(self, target):
        """`target` is a loopback port, or the path of a Unix socket. It can be changed."""
        self.target, self.refusing = target, False
        self._trap, self._lock, self._open = None, threading.Lock(), set()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    @classmethod
    def to_postgres(cls, url):
        """`url` is then the same database's, by way of the proxy."""
        parts = conninfo_to_dict(url)
        proxy = cls(f"{parts['host']}/.s.PGSQL.{parts['port']}")
        proxy.url = f"postgresql://{parts['user']}@127.0.0.1:{proxy.port}/{parts['dbname']}?sslmode=disable"
        return proxy

    @classmethod
    def to_server(cls, server):
        proxy = cls(urlsplit(server.url).port)
        proxy.url = f"http://127.0.0.1:{proxy.port}"
        return proxy

    def trap(self, *arguments, **options):
        self._trap = Trap(*arguments, **options)
        return self._trap

    def cut_all(self):
        for each in list(self._open):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut_all()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        target = self.target
        over_tcp = isinstance(target, int)
        with suppress(OSError), client, socket.socket(socket.AF_INET if over_tcp else socket.AF_UNIX) as peer:
            if self.refusing:
                return
            peer.connect(("127.0.0.1", target) if over_tcp else target)
            for each in (client, peer) if over_tcp else (client,):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._open.add(client)
            try:
                self._relay(client, peer)
            finally:
                self._open.discard(client)

    def _relay(self, client, peer):
        poll = select.poll()
        for each in (client, peer):
            poll.register(each, select.POLLIN)
        while True:
            for ready, _ in poll.poll():
                source, sink = (client, peer) if ready == client.fileno() else (peer, client)
                if not (data := source.recv(2**20)):
                    return
                if source is client and (trap := self._take_trap(data)):
                    if self._spring(trap, data, client, peer):
                        return
                else:
                    sink.sendall(data)

    def _take_trap(self, data):
        with self._lock:
            trap = self._trap
            if trap is None or trap.marker not in data:
                return None
            self._trap = None
            return trap

    def _spring(self, trap, data, client, peer):
        try:
            if trap.when != "before":
                peer.sendall(data)
            while trap.when == "after" and select.select([peer, client], [], [], WAIT_S)[0] == [client]:
                if not (more := client.recv(2**20)):  # the rest of a long request
                    break
                peer.sendall(more)
            trap.action()
            if trap.when == "before" and not trap.cut:
                peer.sendall(data)
            return trap.cut
        finally:
            trap.sprung.set()
