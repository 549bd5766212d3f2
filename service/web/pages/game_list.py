"""The first page: the list of games, or the way to sign in."""

from litestar import Response, Router, get
from litestar.di import NamedDependency

from service.access.authenticator import Authenticator
from service.games.queries.listing import GameFilter, list_games
from service.http.requests import Query, StrictRequest
from service.store.database import Database
from service.web import browser
from service.web.requests import page_query_pairs
from service.web.responses import link, redirect, render


@get("/")
async def game_list(
    request: StrictRequest,
    params: Query[GameFilter],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
) -> Response[bytes]:
    key = browser.credentials(request).get(browser.KEY)
    if key is None:
        return render("sign_in.html", refusal=None, back="")
    caller = await authenticator.identify(key)
    if caller.role == "analyst":
        return redirect("/stats")
    found = await list_games(database, caller, params)
    asked = dict(page_query_pairs(request))
    older = link("/", asked | {"after": found.next}) if found.next else None
    return render("games.html", found=found.games, asked=asked, older=older, may_start=caller.role != "referee")


ROUTER = Router("/", route_handlers=[game_list])
