"""Players' tokens."""

from litestar import Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from domain import strict_json
from service.access import player_tokens
from service.access.authenticator import Authenticator
from service.access.player_tokens import IssuedPlayerToken, NewPlayerToken, PlayerTokens
from service.club.players import OfApp, chosen_app
from service.http.guards import API_GUARDS, key_with_role
from service.http.requests import PlayerId, Query, StrictRequest
from service.shapes import Name
from service.store.database import Database


def _app(request: StrictRequest, params: OfApp) -> str:
    return chosen_app(request.user, params.app, "app", to="manage a player's tokens")


@post("/")
async def create_player_token(
    request: StrictRequest,
    player_id: PlayerId,
    params: Query[OfApp],
    data: JSONBody[NewPlayerToken],
    database: NamedDependency[Database],
) -> IssuedPlayerToken:
    """Issue a token for one of a player's devices

    It acts for their seat in any of their games, lists those games, follows their feed and reads their statistics.
    It is shown only here, and on a retry. A player who is not yet known is added. An admin names the `app`.
    """
    strict_json.convert(player_id, Name, within="player")
    key = request.idempotency_key([params.app, data])
    return await player_tokens.issue_token(database, _app(request, params), request.user, player_id, data, key)


@get("/")
async def list_player_tokens(
    request: StrictRequest, player_id: PlayerId, params: Query[OfApp], database: NamedDependency[Database]
) -> PlayerTokens:
    """List a player's tokens"""
    return await player_tokens.list_tokens(database, _app(request, params), player_id)


@delete("/{token_id:str}")
async def revoke_player_token(
    request: StrictRequest,
    player_id: PlayerId,
    token_id: FromPath[str],
    params: Query[OfApp],
    database: NamedDependency[Database],
    authenticator: NamedDependency[Authenticator],
) -> None:
    """Revoke a player's token

    Their other devices stay signed in.
    """
    await player_tokens.revoke_token(database, authenticator, _app(request, params), player_id, token_id)


ROUTER = Router(
    "/v1/players/{player:str}/tokens",
    route_handlers=[create_player_token, list_player_tokens, revoke_player_token],
    guards=[*API_GUARDS, key_with_role("app", to="manage a player's tokens")],
    tags=["Apps"],
)
