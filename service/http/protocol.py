"""uvicorn's HTTP/1.1 protocol, with what it lacks.

It is hand-written because all of it happens below ASGI, where neither Litestar nor a middleware can reach, and
uvicorn has no setting for any of it:

- a limit on the size of a request's head, and a timeout for a request that arrives slowly;
- a request that asks for an upgrade keeps its body;
- bytes that are not HTTP get the same kind of JSON error as everything else;
- the answer to a POST goes out in one write, which makes moves faster.

It overrides private methods of uvicorn, whose version is pinned. Read them again when you move that pin.
"""

import asyncio
from http import HTTPStatus
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from service.http.admission import REFUSED_BY_PROTOCOL
from service.http.cors import CorsHeaders
from service.http.errors import raw_problem
from service.problems import Problem

MAX_HEAD_BYTES = 128 * 1024
_CHECKS_PER_TIMEOUT = 5


class _OneWrite:
    """uvicorn writes an answer's head and its body apart. Sent together, they cost one system call and one packet."""

    __slots__ = ("_head", "_transport")

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
        else:
            self._transport.write(self._head + data)
            self._head = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class BoundedProtocol(HttpToolsProtocol):
    """One periodic timer for each connection enforces the timeout; a timer for each request would cost more.

    uvicorn makes a new `scope` at a request's first byte, and a new `cycle` once its head is complete. So while
    `cycle.scope` is not `scope`, a head is still arriving.
    """

    timeout_s = 30.0  # `create_app` sets it, in each worker
    _counted_scope: Any = None  # the request that `_head_bytes` is about
    _head_bytes = 0
    _timed_scope: Any = None  # the request that `_slow_checks` is about
    cors = CorsHeaders(None)
    _slow_checks = 0  # how many checks found us waiting for the sender

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._schedule_check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        unread = data
        while unread:
            try:
                self.parser.feed_data(unread)
                break
            except httptools.HttpParserUpgrade as upgrade:
                unread = self._restart_without_upgrade(unread[upgrade.args[0] :])
            except httptools.HttpParserError:
                self._refuse_as_invalid()
                return
        if self.cycle is None or self.cycle.scope is not self.scope:
            # The piece that a head begins in may be mostly the request before it, so it is not counted.
            self._head_bytes = self._head_bytes + len(data) if self._counted_scope is self.scope else 0
            self._counted_scope = self.scope
            if self._head_bytes > MAX_HEAD_BYTES:
                self._refuse(Problem(431, "headers_too_large", f"Headers may hold at most {MAX_HEAD_BYTES} bytes."))

    def _should_upgrade(self) -> bool:
        """uvicorn asks only about a request that wants an upgrade. Yes keeps it from starting it without its body."""
        return True

    def _restart_without_upgrade(self, rest: bytes) -> bytes:
        """The same request less its `Upgrade` header, for a new parser to read.

        Java's default client and `curl --http2` send `Upgrade: h2c`. A server may ignore that, but the parser takes
        all that follows such a head for another protocol, and has no switch to read it as the body.
        """
        kept = [b"%s: %s\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        if len(kept) == len(self.headers):  # CONNECT, which stops the parser in the same way
            self._refuse_as_invalid()
            return b""
        line = b"%s %s HTTP/%s\r\n" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn sets up its own
        return b"".join([line, *kept, b"\r\n", rest])

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        if cycle.scope["method"] == "POST" and not cycle.waiting_for_100_continue:  # its body follows at once
            cycle.transport = _OneWrite(self.transport)
        HttpToolsProtocol._start_asgi_task(self, cycle, app)

    def _refuse_as_invalid(self) -> None:
        self._refuse(Problem(400, "invalid_http", "This is not a valid HTTP request."))

    def _schedule_check(self) -> None:
        self._timer = self.loop.call_later(self.timeout_s / _CHECKS_PER_TIMEOUT, self._check_progress)

    def _check_progress(self) -> None:
        cycle = self.cycle
        if self._timed_scope is not self.scope:
            self._timed_scope, self._slow_checks = self.scope, 0
        if cycle is None or cycle.scope is not self.scope:
            self._slow_checks += cycle is None or cycle.response_complete
        elif cycle.more_body and (cycle.response_complete or not cycle.waiting_for_100_continue):
            self._slow_checks += (
                not self.flow.read_paused
            )  # while we are not reading, the wait is not the sender's fault
        if self._slow_checks > _CHECKS_PER_TIMEOUT:
            self._refuse(Problem(408, "request_timeout", f"The request did not arrive within {self.timeout_s:g} s."))
        else:
            self._schedule_check()

    def _refuse(self, problem: Problem) -> None:
        """Closes the connection, and first sends the problem unless that would cut into another answer."""
        cycle = self.cycle
        in_body = cycle is not None and cycle.scope is self.scope and cycle.more_body
        may_answer = not cycle.response_started if in_body else cycle is None or cycle.response_complete
        if self.scope is not None and may_answer and not self.transport.is_closing():
            self.scope[REFUSED_BY_PROTOCOL] = problem  # type: ignore[literal-required]
            headers, body = raw_problem(problem)
            headers += self.cors.for_request(dict(self.headers))
            lines = [f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}".encode()]
            lines += [b"%s: %s" % header for header in (*headers, (b"connection", b"close"))]
            self.transport.write(b"\r\n".join([*lines, b"", body]))
        if in_body:
            cycle.disconnected = True
        self.transport.close()
