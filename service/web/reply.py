"""Responses, with as little between their bytes and the socket as Litestar allows."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from http import HTTPStatus
from typing import Any

import msgspec
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send

from service.http.errors import ProblemDetails as ProblemDetails
from service.problems import Problem

JSON = "application/json"
PROBLEM_JSON = "application/problem+json"
Headers = Sequence[tuple[bytes, bytes]]

_encode = msgspec.json.Encoder().encode
_ALWAYS = ((b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff"))


class Reply(ASGIResponse):
    __slots__ = ("raw_headers",)

    def __init__(self, status: int, body: bytes = b"", media_type: str = JSON, headers: Headers = ()) -> None:
        self.status_code = status
        self.body = body
        self.raw_headers = [*_ALWAYS, *headers]
        if status != 204:
            self.raw_headers += ((b"content-type", media_type.encode()), (b"content-length", b"%d" % len(body)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": False})


class StreamedReply(Reply):
    """The next chunk is asked for only when the socket has taken the last, so a slow reader holds one."""

    __slots__ = ("chunks", "first")

    def __init__(self, first: bytes, chunks: AsyncGenerator[bytes], media_type: str) -> None:
        self.first, self.chunks = first, chunks
        self.raw_headers = [*_ALWAYS, (b"content-type", media_type.encode()), (b"x-accel-buffering", b"no")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self.chunks):
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            tasks = asyncio.create_task(self._pump(send)), asyncio.create_task(_disconnected(receive))
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            for task in done:
                task.result()

    async def _pump(self, send: Send) -> None:
        await send({"type": "http.response.body", "body": self.first, "more_body": True})
        async for chunk in self.chunks:
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body", "body": b"", "more_body": False})


async def _disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def answer(value: Any, status: int = 200, headers: Headers = ()) -> Reply:
    return Reply(status, _encode(value), JSON, headers)


def attachment(body: bytes, media_type: str, filename: str) -> Reply:
    """`filename` is the server's own, never a user's text."""
    return Reply(200, body, media_type, [(b"content-disposition", f'attachment; filename="{filename}"'.encode())])


def problem_reply(problem: Problem, headers: Headers = ()) -> Reply:
    status = problem.status
    if status in (429, 503):
        headers = [*headers, (b"retry-after", b"1")]
    elif status == 401:
        headers = [*headers, (b"www-authenticate", b"Bearer")]
    details = ProblemDetails(HTTPStatus(status).phrase, status, problem.code, problem.detail, **problem.extra)
    return Reply(status, _encode(details), PROBLEM_JSON, headers)
