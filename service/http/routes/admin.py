"""Keys."""

from litestar import Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from service.access import keys
from service.access.authenticator import Authenticator
from service.access.keys import IssuedKey, KeyInfo, NewKey, Rotation
from service.http.guards import API_GUARDS
from service.http.requests import Query, StrictRequest, read_idempotency_key
from service.shapes import Body
from service.store.database import Database


class KeyList(Struct):
    keys: list[KeyInfo]


class Revoking(Body):
    descendants: bool = False


@post("/keys")
async def create_key(request: StrictRequest, data: JSONBody[NewKey], database: NamedDependency[Database]) -> IssuedKey:
    """Make a key

    Takes an admin's key. The new key is shown only here, and on a retry.
    """
    return await keys.issue_key(database, request.user, data, request.idempotency_key(data))


@post("/keys/rotate")
async def rotate_key(
    request: StrictRequest,
    data: JSONBody[Rotation],
    database: NamedDependency[Database],
    authenticator: NamedDependency[Authenticator],
) -> IssuedKey:
    """Replace the key that calls

    The new key takes over the old one's shares and its retries. It is shown only here, and on a retry by the old key.
    """
    alone, scope = keys.without_inheritance(request.user, request.auth), request.scope
    retry_key = read_idempotency_key(alone, scope["path"], dict(scope["headers"]), data)
    return await keys.rotate_key(database, authenticator, request.user, request.auth, data, retry_key)


@get("/keys")
async def list_keys(request: StrictRequest, database: NamedDependency[Database]) -> KeyList:
    """List keys"""
    return KeyList(await keys.list_keys(database, request.user))


@delete("/keys/{key_id:str}")
async def revoke_key(
    request: StrictRequest,
    key_id: FromPath[str],
    params: Query[Revoking],
    database: NamedDependency[Database],
    authenticator: NamedDependency[Authenticator],
) -> None:
    """Revoke a key

    Its shares end, unless a rotation has handed them on. Its app's games and their tokens live on.
    `descendants` also revokes every key that came of it, by rotation or because it made them as an admin.
    """
    await keys.revoke_key(database, authenticator, request.user, key_id, descendants=params.descendants)


ROUTER = Router(
    "/v1", route_handlers=[create_key, rotate_key, list_keys, revoke_key], guards=API_GUARDS, tags=["Administration"]
)
