"""Standings for a key, or for whoever has a link to them."""

import re
from fractions import Fraction
from typing import Annotated
from uuid import UUID

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from domain.opening import game_named
from domain.record.format import Tag
from domain.registry import GAMES
from domain.titles import TITLE_KINDS
from projections.standings import League, Standings
from service.access import shares
from service.access.callers import Caller
from service.access.shares import FoundShare, Share, Subject
from service.analytics.analytics import Analytics, sees_private_games
from service.club.players import chosen_app
from service.club.titles import Title, title_meant
from service.games.queries.periods import Period
from service.problems import bad_field, forbidden
from service.store.database import Database
from service.store.idempotency import IdempotencyKey

SUBJECT = "standings"
DEFAULT_POINTS = "4,2,1,0"
_POINTS = re.compile(r"[0-9]{1,4}(\.[0-9]{1,3})?")

SomeTags = Annotated[list[Tag], Meta(max_length=50)]
PointsByPlace = Annotated[str, Meta(max_length=400, description="For first place, second and so on. Default: 4,2,1,0.")]


class StandingsQuery(Period, omit_defaults=True):
    game: Annotated[str, Meta(max_length=64)] | None = None
    tag: SomeTags = []
    every_tag: SomeTags = []
    points: PointsByPlace | None = None
    app: Annotated[UUID, Meta(description="For an admin's or an analyst's key: whose games.")] | None = None

    def league(self, app: str | None, title: Title | None = None) -> League:
        """`title` is the one that `game` names. A game that was installed later under its name counts beside it."""
        if title:
            app, games = title.app, [*GAMES.keys() & {title.name}, *TITLE_KINDS]
        else:
            games = [*GAMES, *TITLE_KINDS] if self.game is None else [game_named(self.game).name]
        points = _read_points(self.points or DEFAULT_POINTS)
        return League(app, games, self.tag, self.every_tag, *self.bounds(), points, title=title.name if title else None)


def _read_points(text: str) -> list[Fraction]:
    parts = re.split(r"\s*[,\s]\s*", text.strip().strip(","))
    if not all(map(_POINTS.fullmatch, parts)):
        raise bad_field("points", "it must be numbers from 0 to 9999, one for each place, like 4,2,1,0")
    points = [Fraction(part) for part in parts]
    if points != sorted(points, reverse=True):
        raise bad_field("points", "it must start with first place, and give no later place more than an earlier one")
    return points


async def read_standings(database: Database, analytics: Analytics, caller: Caller, query: StandingsQuery) -> Standings:
    """An analyst has no app, and so gets every app's players in one table unless they name one."""
    app = chosen_app(caller, query.app, "analyst", "app", "referee", to="read standings")
    of_app = None if caller.role == "analyst" and not query.app else app
    return await _standings(database, analytics, query, of_app, with_private=sees_private_games(caller))


async def _standings(
    database: Database, analytics: Analytics, query: StandingsQuery, app: str | None, *, with_private: bool = True
) -> Standings:
    title = await title_meant(database, query.game or "", app)
    table = await analytics.standings(replace(query.league(app, title), with_private=with_private))
    return replace(table, title=title.title) if title else table


def shared_query(share: FoundShare) -> StandingsQuery:
    return msgspec.convert(share.query, StandingsQuery)


async def read_shared_standings(
    database: Database, analytics: Analytics, share: FoundShare, asked: StandingsQuery
) -> Standings:
    query = shared_query(share)
    stored = msgspec.to_builtins(query)
    if any(stored.get(name) != value for name, value in msgspec.to_builtins(asked).items()):
        raise forbidden("This token shows only the standings that it was made for. Send it with no query.")
    return await _standings(database, analytics, query, share.app)


def standings_subject(caller: Caller, app: UUID | None) -> Subject:
    return Subject(chosen_app(caller, app, "app", "referee", to="share standings"), SUBJECT)


async def share_standings(
    database: Database, caller: Caller, query: StandingsQuery, key: IdempotencyKey | None = None
) -> Share:
    subject = standings_subject(caller, query.app)
    # A link that could never open is refused now.
    query.league(subject.app, await title_meant(database, query.game or "", subject.app))
    return await shares.add_share(database, caller, subject, key, msgspec.to_builtins(query))
