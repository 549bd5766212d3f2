"""The log as a reader gets it: redacted for them, with its texts, its sentences and its undos."""

from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct

from domain.match.events import Event, codec_for
from domain.match.facts import Fact
from domain.match.match import Status
from domain.match.moves import Command
from domain.match.narration import narrate
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from service.access.callers import Caller
from service.games.cache.games import GameCache, damaged, history_of
from service.games.game import Access
from service.games.queries.awaited import earlier_awaited
from service.games.queries.views import no_such_version
from service.games.visibility import is_look, log_look, visible_seat
from service.store.database import Database
from service.store.reader import RowSource

MAX_PAGE = 1_000
M = TypeVar("M")
F = TypeVar("F")


class UndoneBy(Struct):
    version: int
    actor: str
    actor_name: str | None
    reason: str | None


class EventViewOf(Struct, Generic[M, F]):
    """`status` and `to_act` are the game's right after this event, whatever was undone later."""

    version: int
    type: str
    seat: int | None
    actor: str
    actor_name: str | None  # the name of the key that acted, if one did
    recorded_at: str
    played_at: str | None
    client_id: str | None
    move: M
    facts: list[F]
    sentence: str
    reason: str | None
    replays: int | None  # after a correction: the version whose move this plays again
    undone: bool
    undone_by: UndoneBy | None
    hash: str
    status: Status
    to_act: list[int]


class EventPageOf(Struct, Generic[M, F]):
    events: list[EventViewOf[M, F]]
    next: int | None  # the `after` of the next page, or null on the last


EventView = EventViewOf[Command, Fact]
EventPage = EventPageOf[Command, Fact]


class EventsLost(Exception):
    """A failover or a restore took back events that the reader has."""


class _Stored(NamedTuple):
    event: Event
    hash: bytes
    texts: dict[str, str]
    status: Status  # null in the database, like `to_act`, if an earlier release stored the event
    to_act: list[int]


async def read_events(
    database: Database,
    games: GameCache,
    caller: Caller,
    game_id: str,
    *,
    after: int = 0,
    limit: int = MAX_PAGE,
    seat: int | None = None,
) -> EventPage:
    return (await read_page(database, games, caller, game_id, after, limit, seat))[0]


async def read_page(
    database: Database,
    games: GameCache,
    caller: Caller,
    game_id: str,
    after: int,
    limit: int,
    seat: int | None,
    after_hash: str | None = None,
) -> tuple[EventPage, Access]:
    """With the hash that the reader has for version `after`, raises `EventsLost` if the log no longer has it."""
    async with games.fresh(caller, game_id) as game:
        match, names, access = game.match, game.names, Access(game_id, game.app, dict(game.tokens))
        history, latest = history_of(game), match.version
        if after_hash and after >= latest and after_hash != game.head.hex():
            raise EventsLost
        if after > latest:
            raise no_such_version(after, latest)
        viewer = Viewer(visible_seat(caller, match, seat), match.over)
        versions = range(after + 1, min(after + limit, latest) + 1)
        void = {version: by for version in versions if (by := match.proceedings.void.get(version))}
        if versions and is_look(caller, match, viewer):
            await log_look(database, caller, match, [viewer.seat])
    if not versions:
        return EventPageOf([], None), access
    events = await games.histories.query(
        history, _views, versions, void, viewer, names, after_hash, work=2 * len(versions)
    )
    if events is None:
        raise EventsLost
    lacking = [event.version for event in events if not event.status]
    for version, (status, seats, _) in (await earlier_awaited(database, games.histories, history, lacking)).items():
        events[version - after - 1].status, events[version - after - 1].to_act = status, list(seats)
    return EventPageOf(events, versions[-1] if versions[-1] < latest else None), access


async def _views(
    database: RowSource,
    rules: Rules[Any],
    versions: range,
    void: dict[int, int],
    viewer: Viewer,
    names: list[str],
    after_hash: str | None,
) -> list[EventView] | None:
    after = versions.start - 1
    stored = await _stored(database, rules, {*versions, *void.values(), *([after] if after_hash else [])})
    if after_hash and stored[after].hash.hex() != after_hash:
        return None
    # An undo by consent happens in the last vote, but it is the proposal that says who wanted it and why.
    causes = {by: getattr(stored[by].event.move, "proposal", by) for by in void.values()}
    stored |= await _stored(database, rules, {*causes.values()} - stored.keys())
    key_names = await _key_names(database, {each.event.actor for each in stored.values()})
    undos = {}
    for by, cause in causes.items():
        event, _, texts, _, _ = stored[cause]
        undos[by] = UndoneBy(by, event.actor, key_names.get(event.actor), texts.get("reason"))
    events: list[EventView] = []
    for version in versions:
        event, event_hash, texts, status, to_act = stored[version]
        event = seen_event(rules, event, viewer)
        events.append(
            EventViewOf(
                version,
                event.type,
                event.seat,
                event.actor,
                key_names.get(event.actor),
                event.recorded_at,
                event.played_at,
                texts.get("client_id"),
                event.move,
                event.facts,
                narrate(rules, event, names),
                texts.get("reason"),
                event.replays,
                version in void,
                undos[void[version]] if version in void else None,
                event_hash.hex(),
                status,
                to_act,
            )
        )
    return events


async def _stored(database: RowSource, rules: Rules[Any], versions: set[int]) -> dict[int, _Stored]:
    if not versions:
        return {}
    rows = await database.rows("log/events", {"game": rules.setup.id, "versions": list(versions)})
    if len(rows) != len(versions):
        raise damaged()
    decode = codec_for(type(rules)).event.decode
    return {
        version: _Stored(decode(body), event_hash, texts or {}, status, to_act)
        for version, event_hash, body, texts, status, to_act in rows
    }


async def _key_names(database: RowSource, actors: set[str]) -> dict[str, str]:
    keys = [actor for actor in actors if actor.startswith(("admin:", "app:", "referee:"))]
    return dict(await database.rows("keys/names", {"actors": keys})) if keys else {}
