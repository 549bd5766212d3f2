"""Keys, and erasing players."""

from uuid import UUID

from litestar import Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from service.access import keys
from service.access.authenticator import Authenticator
from service.access.keys import IssuedKey, KeyInfo, NewKey
from service.analytics.analytics import Analytics
from service.games.commands.erasure import ErasurePreview, erase_player, preview_erasure
from service.games.commands.runner import CommandRunner
from service.http.guards import API_GUARDS
from service.http.requests import PlayerId, Query, StrictRequest
from service.shapes import Body
from service.store.database import Database


class KeyList(Struct):
    keys: list[KeyInfo]


class AppQuery(Body):
    app: UUID | None = None


class EraseQuery(AppQuery):
    dry_run: bool = False
    after: UUID | None = None


class Erased(Struct, omit_defaults=True):
    games: int
    lake_purged: bool  # false if this server's Parquet files are not yet rewritten; that goes on by itself
    would_erase: ErasurePreview | None = None  # only in a dry run


@post("/keys")
async def create_key(request: StrictRequest, data: JSONBody[NewKey], database: NamedDependency[Database]) -> IssuedKey:
    """Make a key

    Takes an admin's key. The new key is shown only here, and on a retry.
    """
    return await keys.issue_key(database, request.user, data, request.idempotency_key(data))


@get("/keys")
async def list_keys(request: StrictRequest, database: NamedDependency[Database]) -> KeyList:
    """List keys"""
    return KeyList(await keys.list_keys(database, request.user))


@delete("/keys/{key_id:str}")
async def revoke_key(
    request: StrictRequest,
    key_id: FromPath[str],
    database: NamedDependency[Database],
    authenticator: NamedDependency[Authenticator],
) -> None:
    """Revoke a key

    Its app's games and their tokens live on.
    """
    await keys.revoke_key(database, authenticator, request.user, key_id)


@delete("/players/{player:str}", status_code=200)
async def delete_player(
    request: StrictRequest,
    player_id: PlayerId,
    params: Query[EraseQuery],
    database: NamedDependency[Database],
    commands: NamedDependency[CommandRunner],
    analytics: NamedDependency[Analytics],
) -> Erased:
    """Erase a player

    Deletes their names, their app's id for them, the texts that they wrote, and the texts and tags
    in their games that mention them. Every game still verifies. An admin names the `app`.
    It cannot be undone: `dry_run` changes nothing, and lists what would go.
    """
    app = str(params.app) if params.app else None
    if params.dry_run:
        after = str(params.after) if params.after else None
        games, preview = await preview_erasure(database, request.user, player_id, app, after)
        return Erased(games, False, preview)
    games = await erase_player(database, commands, request.user, player_id, app)
    return Erased(games, await analytics.purged())


ROUTER = Router(
    "/v1", route_handlers=[create_key, list_keys, revoke_key, delete_player], guards=API_GUARDS, tags=["Administration"]
)
