"""Signed receipts, and the keys behind them."""

from litestar import Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath

from domain.match.commands import Version
from service.access.signatures import PublicKey, PublicKeys
from service.access.signing_keys import SigningKeys
from service.games.cache.games import GameCache
from service.games.queries.receipts import SignedReceipt, issue_receipt
from service.http.guards import API_GUARDS
from service.http.requests import GameId, Query, StrictRequest
from service.shapes import Body
from service.store.database import Database


class ReceiptQuery(Body):
    version: Version | None = None


@get("/v1/games/{id:str}/receipt", guards=API_GUARDS)
async def get_receipt(
    request: StrictRequest,
    game_id: GameId,
    params: Query[ReceiptQuery],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
    signing_keys: NamedDependency[SigningKeys],
) -> SignedReceipt:
    """Have a receipt signed

    For the last event, or for `version`. Anyone can check it against `/.well-known/jwks.json`.
    """
    return await issue_receipt(database, games, signing_keys, request.user, game_id, params.version)


@get("/.well-known/jwks.json")
async def get_public_keys(signing_keys: NamedDependency[SigningKeys]) -> PublicKeys:
    """Get the public keys that check receipts

    The key that signs now comes first, then the earlier ones.
    """
    return await signing_keys.public()


@post("/v1/signing-keys", guards=API_GUARDS)
async def rotate_signing_key(request: StrictRequest, signing_keys: NamedDependency[SigningKeys]) -> PublicKey:
    """Rotate the signing key

    Takes an admin's key. The old key signs no more, and its receipts stay good.
    """
    return await signing_keys.rotate(request.user, request.idempotency_key(b""))


@delete("/v1/signing-keys/{kid:str}", guards=API_GUARDS)
async def withdraw_signing_key(
    request: StrictRequest, kid: FromPath[str], signing_keys: NamedDependency[SigningKeys]
) -> None:
    """Withdraw a signing key that has leaked

    Takes an admin's key. The key is no longer published, so none of its receipts can be checked any more.
    """
    await signing_keys.withdraw(request.user, kid)


ROUTER = Router(
    "/", route_handlers=[get_receipt, get_public_keys, rotate_signing_key, withdraw_signing_key], tags=["Records"]
)
