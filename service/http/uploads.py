"""A file is read whole before it waits for a worker, so a slow upload holds nothing but the bytes that it has sent."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from domain.record.format import MAX_RECORD_BYTES
from service.http.requests import MAX_BODY_BYTES, StrictRequest, read_body
from service.problems import overloaded

MAX_BYTES_PER_APP = 2 * MAX_RECORD_BYTES
MAX_BYTES = 6 * MAX_RECORD_BYTES


class Uploads:
    def __init__(self) -> None:
        self._held: Counter[str | None] = Counter()

    @asynccontextmanager
    async def read(self, request: StrictRequest) -> AsyncIterator[bytes]:
        """The body. It counts against its app's share of memory until the block ends."""
        app, size = request.user.app, 0

        async def receive() -> Any:
            nonlocal size
            message: Any = await request.receive()
            arrived = len(message.get("body", b""))
            size += arrived
            self._held[app] += arrived
            if self._held[app] > MAX_BYTES_PER_APP or self._held.total() > MAX_BYTES:
                raise overloaded("uploads")
            return message

        max_bytes = request.route_handler.resolve_request_max_body_size() or MAX_BODY_BYTES
        try:
            yield await read_body(dict(request.scope["headers"]), receive, max_bytes)
        finally:
            self._held -= Counter({app: size})
