"""Keys."""

from litestar import Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from service.access import keys
from service.access.authenticator import Authenticator
from service.access.keys import IssuedKey, KeyInfo, NewKey
from service.http.guards import API_GUARDS
from service.http.requests import StrictRequest
from service.store.database import Database


class KeyList(Struct):
    keys: list[KeyInfo]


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


ROUTER = Router("/v1", route_handlers=[create_key, list_keys, revoke_key], guards=API_GUARDS, tags=["Administration"])
