"""A finished game's rematch. A key starts it, and the players find it from the game that they have just played."""

import hmac
from uuid import UUID

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain.match.views import to_act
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
from service.web.session import GameSession, Session


class _OwnRematch(Struct):
    """How the rematch stands for a player who still has the last game open."""

    version: int
    over: bool
    to_act: bool
    deadline: str | None


async def _own_rematch(session: GameSession, authenticator: Authenticator, new_id: str, token: str) -> _OwnRematch:
    caller = await authenticator.identify(token, new_id, charge=False)
    async with session.games.fresh(caller, new_id) as game:
        match = game.match
        awaited = match.status == "playing" and caller.seat in to_act(match)
        return _OwnRematch(match.version, match.over, awaited, match.deadline)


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
    tokens = list((await own_seats(request, authenticator, new_id)).values()) if started else []
    own = await _own_rematch(session, authenticator, new_id, tokens[0]) if tokens else None
    opens = new_id if own or (started and browser.KEY in session.held) else None
    return render("rematch.html", s=session, started=started, may_start=has_key, new_id=opens, own=own)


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
