"""uvicorn's HTTP, with the two bounds that it lacks: on the size of a request's head, and on a slow sender."""

import asyncio
from http import HTTPStatus
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from service.http.admission import REFUSED_BY_PROTOCOL
from service.http.reply import problem_reply
from service.problems import Problem

MAX_HEAD_BYTES = 128 * 1024
_LOOKS_PER_TIMEOUT = 5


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
    """A connection looks at itself now and then, which is cheaper than a timer for each request."""

    timeout_s = 30.0  # `create_app` sets it, in each worker
    _head: Any = None
    _head_bytes = 0
    _awaited: Any = None
    _looks = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look_later()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        HttpToolsProtocol.data_received(self, data)
        if self.cycle is None or self.cycle.scope is not self.scope:
            # The piece that a head begins in may be mostly the request before it, so it is not counted.
            self._head_bytes = self._head_bytes + len(data) if self._head is self.scope else 0
            self._head = self.scope
            if self._head_bytes > MAX_HEAD_BYTES:
                self._refuse(Problem(431, "headers_too_large", f"Headers may hold at most {MAX_HEAD_BYTES} bytes."))

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        if cycle.scope["method"] == "POST" and not cycle.waiting_for_100_continue:  # its body follows at once
            cycle.transport = _OneWrite(self.transport)
        HttpToolsProtocol._start_asgi_task(self, cycle, app)

    def send_400_response(self, msg: str) -> None:
        self._refuse(Problem(400, "invalid_http", "This is not a valid HTTP request."))

    def _look_later(self) -> None:
        self._timer = self.loop.call_later(self.timeout_s / _LOOKS_PER_TIMEOUT, self._look)

    def _look(self) -> None:
        cycle = self.cycle
        if self._awaited is not self.scope:
            self._awaited, self._looks = self.scope, 0
        if cycle is None or cycle.scope is not self.scope:
            self._looks += cycle is None or cycle.response_complete
        elif cycle.more_body and (cycle.response_complete or not cycle.waiting_for_100_continue):
            self._looks += not self.flow.read_paused  # while we are not reading, the wait is not the sender's fault
        if self._looks > _LOOKS_PER_TIMEOUT:
            self._refuse(Problem(408, "request_timeout", f"The request did not arrive within {self.timeout_s:g} s."))
        else:
            self._look_later()

    def _refuse(self, problem: Problem) -> None:
        cycle = self.cycle
        in_body = cycle is not None and cycle.scope is self.scope and cycle.more_body
        may_answer = not cycle.response_started if in_body else cycle is None or cycle.response_complete
        if self.scope is not None and may_answer and not self.transport.is_closing():
            self.scope[REFUSED_BY_PROTOCOL] = problem  # type: ignore[literal-required]
            reply = problem_reply(problem, [(b"connection", b"close")])
            lines = [f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}".encode()]
            lines += [b"%s: %s" % header for header in reply.raw_headers]
            self.transport.write(b"\r\n".join([*lines, b"", reply.body]))
        if in_body:
            cycle.disconnected = True
        self.transport.close()
