"""What is checked before a handler runs, and before a body is read."""

from typing import Any
from urllib.parse import unquote

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.types import Guard

from domain.ids import UUID
from service.access.authenticator import Authenticator
from service.access.callers import PLAYER_TOKEN_PREFIX, KeyRole, unauthorized
from service.http.requests import RawHeaders, raw_idempotency_key, read_query
from service.problems import bad_field, no_such_game
from service.shapes import Body

Connection = ASGIConnection[Any, Any, Any, Any]


class _NoQuery(Body):
    pass


def bearer_credential(headers: RawHeaders) -> str:
    scheme, _, credential = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
    if scheme.lower() != "bearer" or not credential:
        raise unauthorized("Send a key or a token as `Authorization: Bearer …`.")
    return credential.strip()


def read_game_id(text: str) -> str:
    game_id = text.lower()
    if not UUID.fullmatch(game_id):
        raise no_such_game()
    return game_id


async def authenticate(connection: Connection, _: BaseRouteHandler) -> None:
    """Sets the request's `user` and `auth`. What each caller may do with a game is for the use cases to check."""
    scope = connection.scope
    if scope.get("method") == "OPTIONS":
        return
    authenticator: Authenticator = connection.app.state.authenticator
    headers, game_id = dict(scope["headers"]), scope["path_params"].get("id")
    scope["auth"] = bearer_credential(headers)
    caller = await authenticator.identify(scope["auth"], game_id)
    if scope.get("method") == "POST":
        caller = await authenticator.in_app_scope(caller, scope["path"], raw_idempotency_key(headers), game_id)
    scope["user"] = caller


def key_or_share_of(subject: str) -> Guard:
    """In place of `API_GUARDS`, for a route that a share's token may read too. `user` is then the `FoundShare`."""

    async def guard(connection: Connection, handler: BaseRouteHandler) -> None:
        scope = connection.scope
        if scope.get("method") == "OPTIONS":
            return
        authenticator: Authenticator = connection.app.state.authenticator
        scope["user"] = await authenticator.share_of(subject, bearer_credential(dict(scope["headers"])))
        if scope["user"] is None:
            await authenticate(connection, handler)

    return guard


async def authenticate_player(connection: Connection, handler: BaseRouteHandler) -> None:
    """For a route that needs no credential, and so ignores any but a player's token. Without one, `user` is None."""
    connection.scope["user"] = None
    if PLAYER_TOKEN_PREFIX in connection.headers.get("authorization", ""):
        await authenticate(connection, handler)


async def check_path(connection: Connection, _: BaseRouteHandler) -> None:
    """In every route, the path parameter `id` is a game's id, and `player` the app's id for a player."""
    given = connection.scope["path_params"]
    if "id" in given:  # a new dict, since the router caches its own
        connection.scope["path_params"] = given | {"id": read_game_id(given["id"])}
    if "player" in given:
        given = connection.scope["path_params"] = given | {"player": unquote(given["player"])}
    for name, value in given.items():
        if "\0" in value:
            raise bad_field(name, "it holds a NUL character")


async def refuse_undeclared_query(connection: Connection, handler: BaseRouteHandler) -> None:
    """So that `?dry_run=true` is never ignored by a route that has no dry run."""
    takes_query = handler.parsed_fn_signature.parameters.keys() & {"params", "command"} or "query" in handler.opt
    if connection.scope["query_string"] and not takes_query:
        read_query(connection.scope, _NoQuery)


def key_with_role(*roles: KeyRole, to: str, or_player: bool = False) -> Guard:
    """Lets in an admin's key, or one of these roles. `to` ends the refusal: "It takes a key … to list keys"."""

    async def guard(connection: Connection, _: BaseRouteHandler) -> None:
        if connection.scope.get("method") != "OPTIONS" and not (or_player and connection.user.player):
            connection.user.require_key(*roles, to=to)

    return guard


# Litestar would run a plain function in a thread, so every guard is a coroutine.
API_GUARDS: list[Guard] = [authenticate, check_path, refuse_undeclared_query]
