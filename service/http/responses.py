"""Answers that are more than a value: files, streams, and those that a client may already have."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from hashlib import blake2b
from typing import Any, Generic, Self, TypeVar

import msgspec
from litestar import Response
from litestar.background_tasks import BackgroundTask
from litestar.response import ServerSentEvent, Stream

from service.games.queries.streams import Bookmark

T = TypeVar("T")

ALWAYS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
HEARTBEAT = b": heartbeat\n\n"


def attachment_header(filename: str) -> dict[str, str]:
    """`filename` is the server's own, never a user's text."""
    return {"content-disposition": f'attachment; filename="{filename}"'}


def attachment(body: bytes, media_type: str, filename: str) -> Response[Any]:
    return Response(body, media_type=media_type, headers=attachment_header(filename))


def with_etag(value: T, if_none_match: str | None) -> Response[T]:
    """304 if the caller has this very answer. The tag is the body's digest, so it tells no more than the body."""
    body: Any = msgspec.json.encode(value)
    etag = f'"{blake2b(body, digest_size=16).hexdigest()}"'
    held = [each.strip().removeprefix("W/") for each in (if_none_match or "").split(",")]
    if etag in held or "*" in held:
        return Response(body[:0], status_code=304, headers={"etag": etag})
    return Response(body, headers={"etag": etag})


class Started(Generic[T]):
    """A generator whose first item is taken before the answer begins, so that a refusal gets its own status.

    When a client hangs up, Litestar cancels the stream at every `await` until it ends, and never closes it.
    That would break off the return of a connection to the pool. So each step runs as a task of its own,
    which is cancelled once, and `close` runs after the response.
    """

    def __init__(self, items: AsyncGenerator[T]) -> None:
        self._items = items
        self._first: list[T] = []
        self._step: asyncio.Future[T] | None = None

    @classmethod
    async def start(cls, items: AsyncGenerator[T]) -> Self:
        started = cls(items)
        started._first.append(await anext(items))
        return started

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        if self._first:
            return self._first.pop()
        self._step = asyncio.ensure_future(anext(self._items))
        return await asyncio.shield(self._step)

    async def close(self) -> None:
        if self._step is not None:
            self._step.cancel()
            await asyncio.gather(self._step, return_exceptions=True)
        await self._items.aclose()


def sse_message(json: bytes, event_id: int | None = None, name: bytes | None = None) -> bytes:
    """Compact JSON has no line break. Litestar's own message looks for some, which costs more than wording an event."""
    head = b"" if event_id is None else b"id: %d\n" % event_id
    return b"%bevent: %b\ndata: %b\n\n" % (head, name, json) if name else b"%bdata: %b\n\n" % (head, json)


def _bookmark_message(mark: Bookmark) -> bytes:
    """Neither reaches `onmessage`: one has a name of its own, and the other no data."""
    if mark.rewound:
        return sse_message(msgspec.json.encode({"resume_after": mark.after}), int(mark.after), b"rewound")
    return b": heartbeat\nid: %d\n\n" % int(mark.after)


async def event_stream(
    pages: AsyncGenerator[list[T] | Bookmark], messages: Callable[[list[T]], Iterable[bytes]]
) -> ServerSentEvent:
    """An empty page is a heartbeat. A page is read only when the socket has taken the one before."""
    started = await Started.start(pages)

    async def sent() -> AsyncGenerator[bytes]:
        async for page in started:
            if isinstance(page, Bookmark):
                yield _bookmark_message(page)
            else:
                yield b"".join(messages(page)) if page else HEARTBEAT

    response = ServerSentEvent(b"", background=BackgroundTask(started.close))
    response.iterator = sent()  # Litestar's own would take a system call for each message, not for each page
    # Litestar's own would add a charset, and its `no-cache` would let a proxy store hidden cards.
    response.headers = {"content-type": "text/event-stream", "x-accel-buffering": "no"}
    return response


def streamed_file(chunks: Started[bytes], media_type: str, headers: Mapping[str, str]) -> Stream:
    headers = {**headers, "x-accel-buffering": "no"}
    return Stream(chunks, media_type=media_type, headers=headers, background=BackgroundTask(chunks.close))
