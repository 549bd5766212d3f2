"""A finished game's rematch. A key starts it, and the players find it from the game that they have just played."""

import hmac
from uuid import UUID

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template

from service.access.authenticator import Authenticator
from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.commands.creation import GameCreator
from service.games.commands.rematch import rematch
from service.http.requests import GameId, StrictRequest
from service.problems import Problem
from service.store.database import Database
from service.web import browser
from service.web.actions import done
from service.web.guards import signed_in
from service.web.own_players import own_seats
from service.web.responses import render
from service.web.session import Session


async def _rematch_id(games: GameCache, caller: Caller, game_id: str) -> str:
    """It follows from the game's secret, so the console starts one rematch of a game, and nobody can take its id."""
    async with games.fresh(caller, game_id) as game:
        return str(UUID(bytes=hmac.digest(game.secret, b"rematch", "sha256")[:16], version=4))


@get("/")
async def rematch_offer(
    request: StrictRequest, session: Session, authenticator: NamedDependency[Authenticator]
) -> Template:
    new_id = await _rematch_id(session.games, session.caller, session.id)
    started = bool(await session.database.rows("games/tags", {"game": new_id}))
    has_key = browser.KEY in session.held and not (session.holder == browser.KEY and session.caller.role == "referee")
    may_open = started and (browser.KEY in session.held or bool(await own_seats(request, authenticator, new_id)))
    return render("rematch.html", s=session, started=started, may_start=has_key, new_id=new_id if may_open else None)


@post("/", guards=[signed_in])
async def start_rematch(
    request: StrictRequest,
    game_id: GameId,
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    creator: NamedDependency[GameCreator],
) -> Response[bytes]:
    caller = request.user
    wanted, new_id = await rematch(database, games, caller, game_id), await _rematch_id(games, caller, game_id)
    try:
        await creator.create(caller, wanted, game_id=new_id)
    except Problem as problem:
        if problem.code != "game_exists":
            raise
    if await own_seats(request, authenticator, new_id):
        return done(request, "The rematch has started.", back_to=f"/games/{new_id}")
    return done(request, "Those who joined by a code have it under My games.", back_to=f"/games/{new_id}/links")


ROUTER = Router("/games/{id:str}/rematch", route_handlers=[rematch_offer, start_rematch])
