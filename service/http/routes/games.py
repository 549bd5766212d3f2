"""Starting, listing and reading games."""

from typing import Annotated

from litestar import Response, Router, get, post, put
from litestar.di import NamedDependency
from litestar.params import HeaderParameter, JSONBody
from litestar.response import ServerSentEvent
from msgspec import Meta

from domain import strict_json
from domain.match.commands import Version
from domain.match.moves import SeatNumber
from domain.match.views import View
from domain.record.format import Tags
from service.games.cache.games import GameCache
from service.games.commands import tags
from service.games.commands.creation import Created, GameCreator
from service.games.commands.game_request import NewGame, start_game
from service.games.queries import listing, views
from service.games.queries.events import MAX_PAGE, EventPage, read_events
from service.games.queries.streams import EncodedEvent, EventStreams
from service.http.guards import API_GUARDS
from service.http.requests import GameId, Query, StrictRequest
from service.http.responses import event_stream, sse_message, with_etag
from service.shapes import After, Body, Metadata
from service.store.database import Database

IfNoneMatch = Annotated[
    str | None, HeaderParameter(name="If-None-Match", description="The `ETag` of the answer that you have.")
]
LastEventId = Annotated[
    str | None, HeaderParameter(name="Last-Event-ID", description="The `id` of the last event that you have.")
]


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


class GameMetadata(Body):
    metadata: Metadata


@post("/")
async def create_game(
    request: StrictRequest,
    data: JSONBody[NewGame],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    creator: NamedDependency[GameCreator],
) -> Response[Created]:
    """Start a game

    Takes an app's key. Hand each seat's token to its device: they are shown only here, and on a retry.
    A referee's key can start a game at a real table, and gets no seat's token.
    """
    created = await start_game(database, games, creator, request.user, data, request.idempotency_key(data))
    return Response(created, headers={"location": f"/v1/games/{created.id}"})


@get("/")
async def list_games(
    request: StrictRequest,
    params: Query[listing.GameFilter],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> listing.GamePage:
    """List games

    Newest first. `player` is the app's id for them; `after` is the `next` of the page before.
    `q` is part of a player's name or of a tag. `every_tag` may be repeated, and wants all of them.
    `from` and `to` go by `dated_at`: when the game finished, or else when it was created.
    A player's token lists that player's games, and with `to_act` those in which they can move now.
    `overdue` finds the games whose `deadline` has passed. Only a key is given `metadata`.
    """
    return await listing.list_games(database, games, request.user, params)


@get("/{id:str}", opt={"statuses": [304]})
async def get_game(
    request: StrictRequest,
    game_id: GameId,
    params: Query[ViewQuery],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    if_none_match: IfNoneMatch = None,
) -> Response[View]:
    """See the table

    As the caller may see it, now or at any version. A referee's `seat` shows that seat's hidden cards, which is logged.
    Send the answer's `ETag` as `If-None-Match`, and get 304 while nothing in it has changed.
    """
    view = await views.read_view(database, games, request.user, game_id, at_version=params.at_version, seat=params.seat)
    return with_etag(view, if_none_match)


@get("/{id:str}/events")
async def get_events(
    request: StrictRequest,
    game_id: GameId,
    params: Query[EventsQuery],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> EventPage:
    """Read the log"""
    return await read_events(
        database, games, request.user, game_id, after=params.after, limit=params.limit, seat=params.seat
    )


@get("/{id:str}/stream", opt={"produces": ("text/event-stream",)})
async def stream_events(
    request: StrictRequest,
    game_id: GameId,
    params: Query[StreamQuery],
    streams: NamedDependency[EventStreams],
    last_event_id: LastEventId = None,
) -> ServerSentEvent:
    """Follow the log live

    Server-sent events: `id` is the version, and `data` the event as the log gives it. It starts after
    `Last-Event-ID`, or else after `after`. Comment lines are heartbeats. If a failover lost events that it sent,
    an event named `rewound` comes, and then the game from its beginning.
    """
    after = params.after
    if last_event_id:
        after = strict_json.convert(last_event_id, After, strict=False, within="Last-Event-ID")
    return await event_stream(streams.follow(request.auth, game_id, after, params.seat), _messages)


def _messages(events: list[EncodedEvent]) -> list[bytes]:
    return [sse_message(event.json, event.version) for event in events]


@get("/{id:str}/scores")
async def get_scores(request: StrictRequest, game_id: GameId, games: NamedDependency[GameCache]) -> views.Scores:
    """Break the scores down into the events that made them"""
    return await views.read_scores(games, request.user, game_id)


@get("/{id:str}/tags")
async def get_tags(
    request: StrictRequest, game_id: GameId, database: NamedDependency[Database], games: NamedDependency[GameCache]
) -> TagList:
    """Read a game's tags"""
    return TagList(await listing.read_tags(database, games, request.user, game_id))


@put("/{id:str}/tags")
async def set_tags(
    request: StrictRequest,
    game_id: GameId,
    data: JSONBody[TagList],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> TagList:
    """Replace a game's tags

    Tags are not events, so the version stays.
    """
    return TagList(await tags.set_tags(database, games, request.user, game_id, data.tags))


@get("/{id:str}/metadata")
async def get_metadata(
    request: StrictRequest, game_id: GameId, database: NamedDependency[Database], games: NamedDependency[GameCache]
) -> GameMetadata:
    """Read a game's metadata

    It is the app's own, so it takes one of its keys. No token reads it.
    """
    return GameMetadata(await listing.read_metadata(database, games, request.user, game_id))


@put("/{id:str}/metadata")
async def set_metadata(
    request: StrictRequest,
    game_id: GameId,
    data: JSONBody[GameMetadata],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> GameMetadata:
    """Replace a game's metadata

    It is no event, so the version stays. Erasing a player deletes the entries that mention them.
    """
    await tags.set_metadata(database, games, request.user, game_id, data.metadata)
    return data


ROUTER = Router(
    "/v1/games",
    route_handlers=[
        create_game,
        list_games,
        get_game,
        get_events,
        stream_events,
        get_scores,
        get_tags,
        set_tags,
        get_metadata,
        set_metadata,
    ],
    guards=API_GUARDS,
    tags=["Playing"],
)
