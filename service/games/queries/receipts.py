"""Signing a receipt on request, and reading one that a player brings back. No move waits for either."""

import time

import msgspec
from msgspec import Struct

from domain.record.format import Receipt
from domain.record.verify import read_receipt
from service.access.callers import Caller
from service.access.signatures import ReceiptClaims, is_signed, read_key_set, read_signed_receipt, sign
from service.access.signing_keys import SigningKeys
from service.games.cache.games import GameCache, damaged
from service.games.queries.views import no_such_version
from service.problems import bad_field
from service.store.database import Database


class SignedReceipt(Struct):
    """A compact JWS (EdDSA) with the claims `game`, `version`, `hash`, `imported` and `iat`."""

    receipt: str


async def issue_receipt(
    database: Database, games: GameCache, keys: SigningKeys, caller: Caller, game_id: str, version: int | None = None
) -> SignedReceipt:
    async with games.fresh(caller, game_id) as game:
        latest = game.match.version
    if version is not None and version > latest:
        raise no_such_version(version, latest)
    return SignedReceipt(await sign_version(database, keys, game_id, version or latest))


async def sign_version(
    database: Database, keys: SigningKeys, game_id: str, version: int, *, for_record: bool = False
) -> str:
    found = await database.rows("receipts/event", {"game": game_id, "version": version})
    if not found:
        raise damaged()
    [(event_hash, imported)] = found
    claims = ReceiptClaims(game_id, version, event_hash.hex(), imported, int(time.time()))
    return sign(claims, *await keys.current(), for_record=for_record)


async def read_brought_receipt(keys: SigningKeys, game_id: str | None, text: str) -> Receipt:
    """`VERSION:HASH`, or a receipt that this deployment signed: for that game, if one is given."""
    if not is_signed(text):
        return read_receipt(text)
    receipt = read_signed_receipt(text, read_key_set(msgspec.json.encode(await keys.public())))
    if game_id not in (None, receipt.game):
        raise bad_field("receipt", f"it is for another game, {receipt.game}")
    return receipt
