"""Standings for a key, or for whoever has a link to them."""

import re
from functools import partial
from typing import Annotated, Literal
from uuid import UUID

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from domain.opening import game_named
from domain.record.format import Tag
from projections.standings import League, LeagueGames, Per
from service.access import shares
from service.access.callers import Caller
from service.access.shares import FoundShare, Share, Subject
from service.analytics import jobs
from service.analytics.analytics import Analytics, sees_private_games
from service.club.players import chosen_app
from service.club.titles import title_meant
from service.games.queries.periods import Period, read_zone
from service.problems import bad_field, forbidden
from service.store.database import Database
from service.store.idempotency import IdempotencyKey

SUBJECT = "standings"
DEFAULT_POINTS = "4,2,1,0"
MAX_POINTS = 9_999
_POINTS = re.compile(r"[-+]?[0-9]{1,4}(\.[0-9]{1,3})?")

SomeTags = Annotated[list[Tag], Meta(max_length=50)]
PointsByPlace = Annotated[str, Meta(max_length=400, description="For first place, second and so on. Default: 4,2,1,0.")]
Draw = Annotated[float, Meta(ge=-MAX_POINTS, le=MAX_POINTS, description="For each seat that shares first place.")]
Best = Annotated[int, Meta(ge=1, le=100_000, description="Count only each player's best days or games, this many.")]
BestPer = Annotated[Per, Meta(description="What `best` counts; days by default. `day` also gives each day's points.")]


class StandingsQuery(Period, omit_defaults=True):
    game: Annotated[str, Meta(max_length=64)] | None = None
    tag: SomeTags = []
    every_tag: SomeTags = []
    points: PointsByPlace | None = None
    draw: Draw | None = None
    best: Best | None = None
    per: BestPer | None = None
    app: Annotated[UUID, Meta(description="For an admin's or an analyst's key: whose games.")] | None = None


class StandingsFileQuery(StandingsQuery, omit_defaults=True):
    format: Literal["json", "csv", "xlsx"] = "json"


async def _league(database: Database, query: StandingsQuery, app: str | None) -> League:
    if title := await title_meant(database, query.game or "", app):
        games = LeagueGames(title.app, title.name, query.tag, query.every_tag, *query.bounds(), title.title)
    else:
        game = None if query.game is None else game_named(query.game).name
        games = LeagueGames(app, game, query.tag, query.every_tag, *query.bounds())
    points, per = _read_points(query.points or DEFAULT_POINTS), query.per or ("day" if query.best else None)
    return League(games, points, query.draw, query.best, per, str(read_zone(query.tz)))


def _read_points(text: str) -> list[float]:
    parts = re.split(r"\s*[,\s]\s*", text.replace("−", "-").strip().strip(","))
    if not all(map(_POINTS.fullmatch, parts)):
        raise bad_field("points", "it must be numbers from −9999 to 9999, one for each place, like 4,2,1,0")
    points = [float(part) + 0.0 for part in parts]
    if points != sorted(points, reverse=True):
        raise bad_field("points", "it must start with first place, and give no later place more than an earlier one")
    return points


async def league_for(database: Database, caller: Caller, query: StandingsQuery) -> League:
    """An analyst has no app, and so gets every app's players in one table unless they name one."""
    app = chosen_app(caller, query.app, "analyst", "app", "referee", to="read standings")
    league = await _league(database, query, None if caller.role == "analyst" and not query.app else app)
    return replace(league, with_private=sees_private_games(caller))


async def shared_league(database: Database, share: FoundShare, asked: StandingsQuery) -> League:
    query = msgspec.convert(share.query, StandingsQuery)
    stored = msgspec.to_builtins(query)
    if any(name != "format" and stored.get(name) != value for name, value in msgspec.to_builtins(asked).items()):
        raise forbidden("This token shows only the standings that it was made for. Send it with no query.")
    return await _league(database, query, share.app)


async def standings_as(analytics: Analytics, league: League, format_name: str) -> bytes:
    return await analytics.standings.rendered(league, partial(jobs.standings_in_format, format_name=format_name))


def standings_subject(caller: Caller, app: UUID | None) -> Subject:
    return Subject(chosen_app(caller, app, "app", "referee", to="share standings"), SUBJECT)


async def share_standings(
    database: Database, caller: Caller, query: StandingsQuery, key: IdempotencyKey | None = None
) -> Share:
    subject = standings_subject(caller, query.app)
    await _league(database, query, subject.app)  # a link that could never open is refused now
    return await shares.add_share(database, caller, subject, key, msgspec.to_builtins(query))
