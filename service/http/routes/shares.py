"""Read-only tokens of a game."""

from litestar import Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from service.access import shares
from service.access.authenticator import Authenticator
from service.access.shares import Share
from service.games.cache.games import GameCache
from service.games.queries.shares import game_subject
from service.http.guards import API_GUARDS
from service.http.requests import GameId, StrictRequest
from service.shapes import Body
from service.store.database import Database


class NewShare(Body):
    pass


class Shares(Struct):
    shares: list[Share]


@post("/")
async def share_game(
    request: StrictRequest,
    game_id: GameId,
    data: JSONBody[NewShare],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> shares.Share:
    """Share a game

    Any of the game's tokens or keys can make a token that reads it as a spectator. That is no event.
    It works until it is revoked, or until the token or key that made it is replaced or revoked.
    """
    subject = await game_subject(games, request.user, game_id)
    return await shares.add_share(database, request.user, subject, request.idempotency_key(data))


@get("/")
async def list_game_shares(
    request: StrictRequest, game_id: GameId, database: NamedDependency[Database], games: NamedDependency[GameCache]
) -> Shares:
    """List a game's shares

    Those that still work: all of them for the referee, and their own for anyone else.
    """
    return Shares(await shares.list_shares(database, request.user, await game_subject(games, request.user, game_id)))


@delete("/{share_id:str}")
async def revoke_game_share(
    request: StrictRequest,
    game_id: GameId,
    share_id: FromPath[str],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    authenticator: NamedDependency[Authenticator],
) -> None:
    """Revoke a share

    By its maker or the referee. It stops working on every server within a second.
    """
    subject = await game_subject(games, request.user, game_id)
    authenticator.forget(await shares.revoke_share(database, request.user, subject, share_id))


ROUTER = Router(
    "/v1/games/{id:str}/shares",
    route_handlers=[share_game, list_game_shares, revoke_game_share],
    guards=API_GUARDS,
    tags=["Playing"],
)
