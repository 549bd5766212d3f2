"""A room of phones on one link to standings, for `stalls`."""

import gzip
import re
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.benchmarks.speed.load import Invalid
from tests.benchmarks.standings import enter_club, write
from tests.support.server import ok

PHONES = 200


def all_ask(server, path, cookie, status):
    """At once, each on a connection of its own. It uses bare sockets, so as not to hold up the mover's thread."""
    address = urlsplit(server.url)
    headers = f"Host: {address.netloc}\r\nCookie: {cookie}\r\nAccept-Encoding: gzip\r\nConnection: close"
    with ExitStack() as stack:
        phones = [stack.enter_context(socket.create_connection(("127.0.0.1", address.port))) for _ in range(PHONES)]
        for phone in phones:
            phone.sendall(f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        for phone in phones:
            answer = stack.enter_context(phone.makefile("rb")).read()
            if not answer.startswith(f"HTTP/1.1 {status} ".encode()):
                raise Invalid(f"{path} got {answer[:300]!r}")
    return answer.partition(b"\r\n\r\n")[2]


def crowd(server, players):
    """(name, action) for opening the link straight after a write, and for a round of polls that find no change."""
    app = server.admin.new_key("app")
    enter_club(app, players, players)
    token = ok(app.post("/v1/standings/shares", {"tag": "season"}))["token"]
    opened = server.http.post("/open", data={"credential": token}, headers={"Origin": server.url})
    server.http.cookies.clear()
    path, cookie = opened.headers["location"], opened.headers["set-cookie"].partition(";")[0]
    pages = [all_ask(server, path, cookie, 200)]  # this starts the workers

    def open_link():
        write(app)
        pages[0] = all_ask(server, path, cookie, 200)

    yield f"{PHONES} phones open standings of {players:,} players", open_link
    poll = re.search('data-poll="(.*?)"', gzip.decompress(pages[0]).decode())[1]
    yield f"They poll them, at {players:,} players", lambda: all_ask(server, poll, cookie, 204)
