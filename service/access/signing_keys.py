"""The keys that sign receipts. They live in the database, so servers share them and backups hold them.

With a passphrase a private key is stored as encrypted PKCS #8, and without one as its 32 raw bytes.
"""

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from projections import sql
from service.access.callers import Caller
from service.access.signatures import PublicKey, PublicKeys, public_key
from service.problems import Problem
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once

LOCKED = "signing_key_locked"
_RAW_BYTES = 32


class SigningKeys:
    def __init__(self, database: Database, passphrase: str) -> None:
        self._database, self._passphrase = database, passphrase.encode()

    async def current(self) -> tuple[str, Ed25519PrivateKey]:
        """The key that signs, with its id."""
        key_id, private = await self._stored()
        if len(private) == _RAW_BYTES:
            return key_id, Ed25519PrivateKey.from_private_bytes(private)
        try:
            key = serialization.load_der_private_key(private, self._passphrase or None)
        except (TypeError, ValueError):
            detail = "This server cannot sign: its TABLELOG_SIGNING_PASSPHRASE does not open the signing key."
            raise Problem(503, LOCKED, detail) from None
        assert isinstance(key, Ed25519PrivateKey)
        return key_id, key

    async def public(self) -> PublicKeys:
        await self._stored()
        return PublicKeys([public_key(public) for _, public in await self._database.rows("receipts/public_keys")])

    async def rotate(self, caller: Caller, retry_key: IdempotencyKey | None) -> PublicKey:
        caller.require_key(to="rotate the signing key")

        async def replace(connection: Connection) -> str:
            await connection.execute(sql.read("receipts/lock_keys"))
            return (await self._replace(connection)).hex()

        return public_key(bytes.fromhex(await once(self._database, retry_key, replace)))

    async def withdraw(self, caller: Caller, key_id: str) -> None:
        caller.require_key(to="withdraw a signing key")
        if not await self._database.rows("receipts/delete_key", {"id": key_id}):
            raise Problem(404, "key_not_found", "There is no such signing key.")

    async def _stored(self) -> tuple[str, bytes]:
        """The first key is made when it is first needed."""
        async with self._database.connection() as connection:
            while not (found := await self._usable(connection)):
                async with connection.transaction():
                    await connection.execute(sql.read("receipts/lock_keys"))
                    if not await self._usable(connection):  # unless another server was first
                        await self._replace(connection)
        await self._database.confirm()  # neither the key nor what it is about to sign may be lost in a failover
        return found

    async def _usable(self, connection: Connection) -> tuple[str, bytes] | None:
        """With a passphrase, a key that was stored in the clear is not: encrypting it would leave its old copies."""
        for key_id, private in await rows(connection, "receipts/current_key"):
            if not self._passphrase or len(private) != _RAW_BYTES:
                return key_id, private
        return None

    async def _replace(self, connection: Connection) -> bytes:
        key = Ed25519PrivateKey.generate()
        public, private = key.public_key().public_bytes_raw(), key.private_bytes_raw()
        if self._passphrase:
            encryption = serialization.BestAvailableEncryption(self._passphrase)
            private = key.private_bytes(serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, encryption)
        await rows(connection, "receipts/retire_key")
        await rows(connection, "receipts/add_key", {"id": public_key(public).kid, "public": public, "private": private})
        return public
