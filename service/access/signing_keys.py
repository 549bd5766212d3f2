"""The keys that sign receipts. They live in the database, so servers share them and backups hold them."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from projections import sql
from service.access.callers import Caller
from service.access.signatures import PublicKey, PublicKeys, public_key
from service.problems import Problem
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once


async def current_key(database: Database) -> tuple[str, bytes]:
    """The id and the private half of the key that signs. The first is made when it is first needed."""
    async with database.connection() as connection:
        while not (found := await rows(connection, "receipts/current_key")):
            await _add_key(connection)
    await database.confirm()  # neither the key nor what it is about to sign may be lost in a failover
    key_id, private = found[0]
    return key_id, private


async def public_keys(database: Database) -> PublicKeys:
    await current_key(database)
    return PublicKeys([public_key(public) for _, public in await database.rows("receipts/public_keys")])


async def rotate_key(database: Database, caller: Caller, retry_key: IdempotencyKey | None) -> PublicKey:
    caller.require_key(to="rotate the signing key")

    async def replace(connection: Connection) -> str:
        await connection.execute(sql.read("receipts/lock_keys"))
        await rows(connection, "receipts/retire_key")
        return (await _add_key(connection)).hex()

    return public_key(bytes.fromhex(await once(database, retry_key, replace)))


async def withdraw_key(database: Database, caller: Caller, key_id: str) -> None:
    caller.require_key(to="withdraw a signing key")
    if not await database.rows("receipts/delete_key", {"id": key_id}):
        raise Problem(404, "key_not_found", "There is no such signing key.")


async def _add_key(connection: Connection) -> bytes:
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes_raw()
    row = {"id": public_key(public).kid, "public": public, "private": key.private_bytes_raw()}
    await rows(connection, "receipts/add_key", row)
    return public
