"""The first page: the list of games, or the way to sign in."""

from litestar import Response, Router, get
from litestar.di import NamedDependency
from msgspec import Struct
from msgspec.structs import replace

from service.access.authenticator import Authenticator
from service.club.titles import title_texts
from service.games.cache.games import GameCache
from service.games.queries.listing import GameFilter, list_games
from service.http.requests import Query, StrictRequest
from service.invitations.invitations import Invitations
from service.store.database import Database
from service.web import browser
from service.web.demo_tour import demo_tour
from service.web.own_players import own_players
from service.web.requests import page_query_pairs, read_page_query
from service.web.responses import link, redirect, render

MAX_TRAIL = 100


class Trail(Struct):
    newer: list[int] = []


@get("/")
async def game_list(
    request: StrictRequest,
    params: Query[GameFilter],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    invitations: NamedDependency[Invitations],
) -> Response[bytes]:
    key = browser.credentials(request).get(browser.KEY)
    if key is None and await own_players(request, authenticator):
        return redirect("/my-games")
    if key is None:
        return render("sign_in.html", refusal=None, back="")
    caller = await authenticator.identify(key)
    if caller.role == "analyst":
        return redirect("/stats")
    # A tag is shown after a #, so it may be typed with one.
    wanted = replace(params, q=_without_hash(params.q), tag=_without_hash(params.tag))
    wanted.every_tag = [_without_hash(tag) or tag for tag in params.every_tag]
    found = await list_games(database, games, caller, wanted)
    asked = {name: value for name, value in page_query_pairs(request) if name not in ("after", "newer")}
    # The list can only be read towards older games, so a page's address carries the cursors of those before it.
    trail = read_page_query(request, Trail).newer
    newer = link("/", asked | {"after": trail[-1] if trail else None, "newer": trail[:-1]}) if params.after else None
    trail = [*trail, params.after][-MAX_TRAIL:] if params.after else []
    older = link("/", asked | {"after": found.next, "newer": trail}) if found.next else None
    filtered = bool(asked.keys() - {"tz"})
    hosts = caller.role != "referee" and not (filtered or params.after)
    hosted = await invitations.where(app=caller.app, status="open") if hosts else []
    return render(
        "games.html",
        invitations=[each.listed() for each in hosted],
        tour=None if filtered or params.after else await demo_tour(database, games, caller),
        found=found.games,
        titles=await title_texts(database, None if caller.role == "admin" else caller.app),
        asked=asked,
        filtered=filtered,
        newer=newer,
        older=older,
    )


def _without_hash(text: str | None) -> str | None:
    return text and (text.removeprefix("#") or text)


ROUTER = Router("/", route_handlers=[game_list])
