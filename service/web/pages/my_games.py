"""The games of the players whom this browser is, with those that wait for them first."""

from contextlib import suppress

from cachetools import LRUCache
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct, field

from service.access.authenticator import Authenticator
from service.games.cache.games import GameCache
from service.games.queries.listing import GameFilter, ListedGame, list_games
from service.http.requests import Query, StrictRequest
from service.invitations.invitations import Invitations
from service.invitations.shapes import ListedInvitation
from service.problems import Problem, bad_field
from service.store.database import Database
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.links import AccessLink, sign_in_url
from service.web.own_players import own_players, player_name
from service.web.requests import Form
from service.web.responses import render
from service.web.review_summary import how_they_left

_left: LRUCache[tuple[str, int], dict[int, str]] = LRUCache(10_000)


class MyGamesQuery(Struct):
    holder: str | None = field(default=None, name="as")
    after: int | None = None  # for that holder


class PlayersGames(Struct):
    link: AccessLink
    to_act: list[ListedGame]
    others: list[ListedGame]
    next: int | None
    invitations: list[ListedInvitation]
    left: dict[str, dict[int, str]]  # by game and seat: how it left


@get("/")
async def my_games(
    request: StrictRequest,
    params: Query[MyGamesQuery],
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    invitations: NamedDependency[Invitations],
) -> Template:
    lists = []
    for token, caller in (await own_players(request, authenticator)).items():
        assert caller.player is not None
        holder = browser.holder_of(caller)
        after = params.after if params.holder == holder and 0 < (params.after or 0) < 2**62 else None
        waiting = (await list_games(database, games, caller, GameFilter(to_act=True))).games
        others = await list_games(database, games, caller, GameFilter(to_act=False, after=after))
        name = await player_name(database, caller)
        joined = [each.listed() for each in await invitations.where(player=caller.player.key, status="open")]
        left = {each.id: await _who_left(games, authenticator, token, each) for each in (*waiting, *others.games)}
        own_link = AccessLink(holder, name, "", sign_in_url(browser.own_address(request), token))
        lists.append(PlayersGames(own_link, waiting, others.games, others.next, joined, left))
    return render("my_games.html", lists=lists, asked={"as": params.holder, "after": params.after})


async def _who_left(games: GameCache, authenticator: Authenticator, token: str, listed: ListedGame) -> dict[int, str]:
    """Only the game knows, so the answer is kept for as long as the game stays at its version."""
    if (listed.id, listed.version) not in _left and not listed.result:
        with suppress(Problem):  # the seat may be shut to this token, or the game's package gone
            async with games.fresh(await authenticator.identify(token, listed.id, charge=False), listed.id) as game:
                _left[listed.id, listed.version] = how_they_left(game.match.state.left, listed.ended)
    return _left.get((listed.id, listed.version), {})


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
