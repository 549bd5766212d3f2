"""Standings, and read-only tokens of them."""

from typing import Annotated

import msgspec
from litestar import Response, Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from msgspec import Meta

from domain import strict_json
from domain.record.format import Tag
from projections.standings import Standings
from projections.stats.question import FORMATS
from service.access import shares
from service.analytics.analytics import Analytics
from service.club import standings
from service.club.players import OfApp
from service.club.standings import Best, BestPer, Draw, PointsByPlace, SomeTags, StandingsFileQuery, StandingsQuery
from service.games.queries.periods import Period
from service.http.guards import API_GUARDS, key_or_share_of
from service.http.requests import Query, StrictRequest
from service.http.responses import attachment_header
from service.http.routes.shares import Shares
from service.store.database import Database


class NewStandingsShare(Period, omit_defaults=True):
    """Which standings, as `GET /v1/standings` takes it. What is not here is taken from the query."""

    game: Annotated[str, Meta(max_length=64)] | None = None
    tag: Tag | SomeTags | None = None
    every_tag: SomeTags = []
    points: PointsByPlace | Annotated[list[float], Meta(max_length=100)] | None = None
    draw: Draw | None = None
    best: Best | None = None
    per: BestPer | None = None

    def over(self, query: StandingsQuery) -> StandingsQuery:
        fields = msgspec.to_builtins(query) | msgspec.to_builtins(self)
        if isinstance(self.tag, str):
            fields["tag"] = [self.tag]
        if isinstance(self.points, list):
            fields["points"] = ",".join(f"{each:.10g}" for each in self.points) or None
        merged: StandingsQuery = strict_json.convert(fields, StandingsQuery)
        return merged


@get("/", guards=[key_or_share_of(standings.SUBJECT)], opt={"produces": (Standings, FORMATS["csv"], FORMATS["xlsx"])})
async def get_standings(
    request: StrictRequest,
    params: Query[StandingsFileQuery],
    analytics: NamedDependency[Analytics],
    database: NamedDependency[Database],
) -> Response[bytes]:
    """Get standings

    Points by place, over people's finished games of every kind unless `game` is given, and always up to date.
    Tied seats share their places' points equally. A seat that forfeits, and a team that loses, get none.
    Equal points go by wins, then by scores in the same game, and then share a rank. A share's token needs no query.
    """
    if isinstance(share := request.scope["user"], shares.FoundShare):
        league = await standings.shared_league(database, share, params)
    else:
        league = await standings.league_for(database, request.user, params)
    headers = {} if params.format == "json" else attachment_header(f"standings.{params.format}")
    body = await standings.standings_as(analytics, league, params.format)
    return Response(body, media_type=FORMATS[params.format], headers=headers)


@post("/shares", guards=API_GUARDS)
async def share_standings(
    request: StrictRequest,
    data: JSONBody[NewStandingsShare],
    params: Query[StandingsQuery],
    database: NamedDependency[Database],
) -> shares.Share:
    """Share standings

    The token reads these standings, as they change, and nothing else. In a browser, `/open#TOKEN` shows them.
    It works until it is revoked, or the key that made it is.
    """
    query = data.over(params)
    return await standings.share_standings(database, request.user, query, request.idempotency_key(query))


@get("/shares", guards=API_GUARDS)
async def list_standings_shares(
    request: StrictRequest, params: Query[OfApp], database: NamedDependency[Database]
) -> Shares:
    """List the shares of standings

    Those that still work.
    """
    subject = standings.standings_subject(request.user, params.app)
    return Shares(await shares.list_shares(database, request.user, subject))


@delete("/shares/{share_id:str}", guards=API_GUARDS)
async def revoke_standings_share(
    request: StrictRequest, share_id: FromPath[str], params: Query[OfApp], database: NamedDependency[Database]
) -> None:
    """Revoke a share of standings

    It stops working at once.
    """
    await shares.revoke_share(database, request.user, standings.standings_subject(request.user, params.app), share_id)


ROUTER = Router(
    "/v1/standings",
    route_handlers=[get_standings, share_standings, list_standings_shares, revoke_standings_share],
    tags=["Players and standings"],
)
