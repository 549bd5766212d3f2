"""A finished game's rematch. A key starts it, and the players find it from the game that they have just played."""

import hmac
from uuid import UUID

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain.match.commands import ReplaceToken
from domain.match.views import to_act
from service.access.authenticator import Authenticator
from service.access.callers import TOKEN_PREFIX, Caller, derive, digest_of
from service.games.cache.games import GameCache
from service.games.commands.control import ControlHandler
from service.games.commands.creation import GameCreator
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandOptions
from service.games.commands.rematch import rematch
from service.games.commands.runner import CommandRunner
from service.games.game import Game
from service.http.requests import GameId, StrictRequest
from service.problems import Problem, ignoring
from service.store.database import Database
from service.web import browser
from service.web.actions import ask_to_confirm, done, is_confirmed
from service.web.guards import signed_in
from service.web.links import sign_in_url
from service.web.own_players import own_seats
from service.web.requests import Form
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


def _heirs_token(game: Game, seat: int) -> str:
    """The rematch's token for a seat whose link was replaced. It is shown to whoever has the replacement."""
    heir = Caller("seat", f"seat:{seat}", proof=game.secret + game.tokens[f"seat:{seat}"])
    return derive(TOKEN_PREFIX, heir, b"rematch")


class _HandOverSeat(ControlHandler):
    """Shuts a rematch's seat to the device that was locked out of the last game."""

    def __init__(self, seat: int, token: str) -> None:
        super().__init__(ReplaceToken(f"seat:{seat}"), None, None, None)
        self._tokens = {f"seat:{seat}": digest_of(token)}

    def write(self, caller: Caller, draft: Draft) -> None:
        super().write(caller, draft)
        draft.side_writes.tokens = self._tokens


async def _replaced_seats(database: Database, game_id: str) -> list[int]:
    return [seat for (seat,) in await database.rows("rematches/replaced_seats", {"game": game_id})]


async def _inherited_token(session: GameSession, new_id: str) -> str | None:
    if session.caller.seat is None or session.caller.player is not None:
        return None
    async with session.games.fresh(session.caller, session.id) as game:
        token = _heirs_token(game, session.caller.seat)
    found = await session.database.rows("rematches/holds_seat", {"game": new_id, "digest": digest_of(token)})
    return token if found else None


@get("/")
async def rematch_offer(
    request: StrictRequest, session: Session, authenticator: NamedDependency[Authenticator]
) -> Template:
    new_id = await _rematch_id(session.games, session.caller, session.id)
    started = bool(await session.database.rows("games/tags", {"game": new_id}))
    has_key = browser.KEY in session.held and not (session.holder == browser.KEY and session.caller.role == "referee")
    tokens = list((await own_seats(request, authenticator, new_id)).values()) if started else []
    inherited = await _inherited_token(session, new_id) if started else None
    tokens = [inherited] if inherited else tokens
    own = await _own_rematch(session, authenticator, new_id, tokens[0]) if tokens else None
    opens = f"/games/{new_id}" if own or (started and browser.KEY in session.held) else None
    opens = sign_in_url("", inherited) if inherited else opens
    return render("rematch.html", s=session, started=started, may_start=has_key, opens=opens, own=own)


@post("/", guards=[signed_in])
async def start_rematch(
    request: StrictRequest,
    game_id: GameId,
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    creator: NamedDependency[GameCreator],
    commands: NamedDependency[CommandRunner],
    form: Form,
) -> Response[bytes]:
    caller = request.user
    wanted, new_id = await rematch(database, games, caller, game_id), await _rematch_id(games, caller, game_id)
    [(tags,)] = await database.rows("games/tags", {"game": game_id})
    if tags and not is_confirmed(form):
        return ask_to_confirm({}, "Start the rematch", template="rematch_tags.html", tags=tags)
    wanted.tags = tags if form.get("tags") == "keep" else []
    with ignoring(Problem, "game_exists"):
        await creator.create(caller, wanted, game_id=new_id)
    handed_over = await _replaced_seats(database, new_id)
    for seat in await _replaced_seats(database, game_id):
        if (new_seat := (seat - 1) % len(wanted.players)) not in handed_over:
            async with games.fresh(caller, game_id) as game:
                token = _heirs_token(game, seat)
            await commands.run(caller, new_id, _HandOverSeat(new_seat, token), CommandOptions(with_view=False))
    if await own_seats(request, authenticator, new_id):
        return done(request, "The rematch has started.", back_to=f"/games/{new_id}")
    return done(request, "Those who joined by a code have it under My games.", back_to=f"/games/{new_id}/links")


ROUTER = Router("/games/{id:str}/rematch", route_handlers=[rematch_offer, start_rematch])
