"""The feed of an app's or a player's games."""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from litestar import Router, get
from litestar.di import NamedDependency
from litestar.response import ServerSentEvent
from msgspec import Meta

from domain import strict_json
from service.games.feed.pages import MAX_PAGE, Cursor, Feed, audience_of
from service.games.feed.shapes import FeedChange, FeedItem, FeedPage
from service.games.feed.streams import FeedStreams
from service.http.guards import API_GUARDS
from service.http.requests import Query, StrictRequest
from service.http.responses import event_stream, sse_message
from service.http.routes.games import LastEventId
from service.shapes import Body


class FeedStreamQuery(Body):
    after: Cursor = "0"
    include: Literal["changes"] | None = None


class FeedQuery(FeedStreamQuery):
    limit: Annotated[int, Meta(ge=1, le=MAX_PAGE)] = MAX_PAGE


@get("/", opt={"expires": True})
async def get_feed(request: StrictRequest, params: Query[FeedQuery], feed: NamedDependency[Feed]) -> FeedPage:
    """Read the feed

    The events of all the games of an app's key or a player's token, in the order of their commits.
    `after` is a `cursor` or a `next`. Without it the feed starts at its beginning, and with `now` at its end.
    A cursor whose events a failover or a restore lost gets 410 `cursor_lost`, with `resume_after`.
    `include=changes` adds what changes beside the log: players, tags, metadata and invitations.
    """
    return await feed.page(audience_of(request.user, with_changes=bool(params.include)), params.after, params.limit)


@get("/stream", opt={"produces": ("text/event-stream",)})
async def stream_feed(
    request: StrictRequest,
    params: Query[FeedStreamQuery],
    feed_streams: NamedDependency[FeedStreams],
    last_event_id: LastEventId = None,
) -> ServerSentEvent:
    """Follow the feed live

    Server-sent events: `id` is the cursor, and `data` a `FeedEvent`. It starts after `Last-Event-ID`,
    or else after `after`. Comment lines are heartbeats. If a failover or a restore lost events that it sent,
    an event named `rewound` gives the cursor from which it goes on. With `include=changes`, an event named
    `change` has a `FeedChange`.
    """
    after = strict_json.convert(last_event_id, Cursor, within="Last-Event-ID") if last_event_id else params.after
    pages = feed_streams.follow(request.auth, after, with_changes=bool(params.include))
    return await event_stream(pages, _messages)


def _messages(items: list[FeedItem]) -> Iterator[bytes]:
    for item in items:
        yield sse_message(msgspec.json.encode(item), int(item.cursor), b"change" if type(item) is FeedChange else None)


ROUTER = Router("/v1/feed", route_handlers=[get_feed, stream_feed], guards=API_GUARDS, tags=["Apps"])
