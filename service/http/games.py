"""Starting, listing and reading games."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from domain import strict_json
from domain.match.commands import Version
from domain.match.moves import SeatNumber
from domain.record.format import Tags
from service.games.commands import creation
from service.games.queries import listing, views
from service.games.queries.events import MAX_PAGE, EventPageOf, read_events
from service.games.queries.streams import follow
from service.http.call import Call
from service.http.reply import Reply, StreamedReply, answer
from service.http.route import PerGame, route
from service.shapes import After, Body

TAG = "Playing"


class SeatQuery(Body):
    seat: SeatNumber | None = None


class ViewQuery(SeatQuery):
    at_version: Version | None = None


class StreamQuery(SeatQuery):
    after: After = 0


class EventsQuery(StreamQuery):
    limit: Annotated[int, Meta(ge=1, le=MAX_PAGE)] = MAX_PAGE


class TagList(Body):
    tags: Tags


class Looks(Struct):
    looks: list[views.Look]


@route("POST", "/v1/games", TAG, {201: PerGame(creation.CreatedOf, ("view",))}, body=creation.NewGame)
async def create_game(call: Call) -> Reply:
    """Start a game

    Takes an app's key. Hand each seat's token to its device: they are shown only here, and on a retry.
    """
    wanted = await call.body(creation.NewGame)
    created = await creation.create_game(call.runtime, call.caller, wanted, call.request(wanted))
    return answer(created, 201, [(b"location", f"/v1/games/{created.id}".encode())])


@route("GET", "/v1/games", TAG, {200: listing.GamePage}, query=listing.GameFilter)
async def list_games(call: Call) -> Reply:
    """List games

    Newest first. `player` is the app's id for them; `after` is the `next` of the page before.
    """
    return answer(await listing.list_games(call.runtime, call.caller, call.query(listing.GameFilter)))


@route("GET", "/v1/games/{id}", TAG, {200: PerGame(None, ("view",))}, query=ViewQuery)
async def get_game(call: Call) -> Reply:
    """See the table

    As the caller may see it, now or at any version. A referee's `seat` shows that seat's hidden cards, which is logged.
    """
    query = call.query(ViewQuery)
    return answer(
        await views.read_view(call.runtime, call.caller, call.game_id, at_version=query.at_version, seat=query.seat)
    )


@route("GET", "/v1/games/{id}/events", TAG, {200: PerGame(EventPageOf, ("order", "fact"))}, query=EventsQuery)
async def get_events(call: Call) -> Reply:
    """Read the log"""
    query = call.query(EventsQuery)
    return answer(
        await read_events(
            call.runtime, call.caller, call.game_id, after=query.after, limit=query.limit, seat=query.seat
        )
    )


@route("GET", "/v1/games/{id}/stream", TAG, {200: ("text/event-stream",)}, query=StreamQuery)
async def stream_events(call: Call) -> Reply:
    """Follow the log live

    Server-sent events: `id` is the version, and `data` the event as the log gives it. It starts after
    `Last-Event-ID`, or else after `after`. Comment lines are heartbeats.
    """
    query = call.query(StreamQuery)
    after = query.after
    if last_seen := call.header(b"last-event-id"):
        after = strict_json.convert(last_seen, After, strict=False, within="Last-Event-ID")

    async def chunks() -> AsyncGenerator[bytes]:
        async with aclosing(follow(call.runtime, call.credential, call.game_id, after, query.seat)) as pages:
            async for page in pages:
                sent = (b"id: %d\ndata: %s\n\n" % (event.version, msgspec.json.encode(event)) for event in page)
                yield b"".join(sent) or b": heartbeat\n\n"

    stream = chunks()
    return StreamedReply(await anext(stream), stream, "text/event-stream")


@route("GET", "/v1/games/{id}/scores", TAG, {200: views.Scores})
async def get_scores(call: Call) -> Reply:
    """Break the scores down into the events that made them"""
    return answer(await views.read_scores(call.runtime, call.caller, call.game_id))


@route("GET", "/v1/games/{id}/looks", "Disputes", {200: Looks})
async def get_looks(call: Call) -> Reply:
    """List the referee's looks at hidden cards"""
    return answer(Looks(await views.read_looks(call.runtime, call.caller, call.game_id)))


@route("GET", "/v1/games/{id}/tags", TAG, {200: TagList})
async def get_tags(call: Call) -> Reply:
    """Read a game's tags"""
    return answer(TagList(await listing.read_tags(call.runtime, call.caller, call.game_id)))


@route("PUT", "/v1/games/{id}/tags", TAG, {200: TagList}, body=TagList)
async def set_tags(call: Call) -> Reply:
    """Replace a game's tags

    Tags are not events, so the version stays.
    """
    tags = (await call.body(TagList)).tags
    return answer(TagList(await listing.set_tags(call.runtime, call.caller, call.game_id, tags)))


ROUTES = [create_game, list_games, get_game, get_events, stream_events, get_scores, get_looks, get_tags, set_tags]
