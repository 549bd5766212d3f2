"""The games of the players whom this browser is, with those that wait for them first."""

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct, field

from service.access.authenticator import Authenticator
from service.games.cache.games import GameCache
from service.games.queries.listing import GameFilter, ListedGame, list_games
from service.http.requests import Query, StrictRequest
from service.problems import bad_field
from service.store.database import Database
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.links import AccessLink, sign_in_url
from service.web.own_players import own_players
from service.web.requests import Form
from service.web.responses import render


class MyGamesQuery(Struct):
    holder: str | None = field(default=None, name="as")
    after: int | None = None  # for that holder


class PlayersGames(Struct):
    link: AccessLink
    to_act: list[ListedGame]
    others: list[ListedGame]
    next: int | None


@get("/")
async def my_games(
    request: StrictRequest,
    params: Query[MyGamesQuery],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> Template:
    lists = []
    for token, caller in (await own_players(request, authenticator)).items():
        assert caller.player is not None
        holder = browser.holder_of(caller)
        after = params.after if params.holder == holder and 0 < (params.after or 0) < 2**62 else None
        waiting = (await list_games(database, games, caller, GameFilter(to_act=True))).games
        others = await list_games(database, games, caller, GameFilter(to_act=False, after=after))
        [(name,)] = await database.rows("player_tokens/player_name", {"player": caller.player.key})
        own_link = AccessLink(holder, name, "", sign_in_url(browser.own_address(request), token))
        lists.append(PlayersGames(own_link, waiting, others.games, others.next))
    return render("my_games.html", lists=lists, asked={"as": params.holder, "after": params.after})


@post("/forget", reads_only=True)
async def forget_player(request: StrictRequest, form: Form) -> Response[bytes]:
    holder = form.get("holder", "")
    if not browser.is_player(holder):
        raise bad_field("holder", "it is not one of this browser's players")
    if not is_confirmed(form):
        warning = "This browser will no longer open these games. To come back to them you need your link."
        return ask_to_confirm(form, "Forget me here", [warning])
    answer = done(request, "This browser has forgotten you.", back_to="/my-games")
    answer.set_cookie(browser.credential_cookie(request, holder, ""))
    return answer


ROUTER = Router("/my-games", route_handlers=[my_games, forget_player])
