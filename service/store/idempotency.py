"""Idempotency keys. Commands on a game keep theirs with the event; other POSTs use `once`."""

from collections.abc import Awaitable, Callable
from hashlib import blake2b
from uuid import UUID, uuid4

from msgspec import Struct

from service.problems import Problem
from service.store.database import Connection, Database, rows


class IdempotencyKey(Struct, frozen=True, gc=False):
    """Both digests are keyed by the caller's `request_proof`, which is not stored."""

    digest: bytes
    fingerprint: bytes

    def check_same_body(self, fingerprint: bytes | None) -> None:
        if fingerprint != self.fingerprint:
            raise Problem(422, "idempotency_key_reused", "This Idempotency-Key was already used with another body.")


def idempotency_key(credential: bytes, path: str, key: bytes, body: bytes) -> IdempotencyKey:
    """`credential` is 32 bytes that only the caller can give."""
    digest = blake2b(path.encode() + b"\n" + key, key=credential, digest_size=16).digest()
    return IdempotencyKey(digest, blake2b(digest + body, key=credential, digest_size=16).digest())


def new_id(key: IdempotencyKey | None) -> str:
    """The id of what a request creates. A retry gets the same one, and so collides with the first try."""
    return str(UUID(bytes=key.digest, version=4) if key else uuid4())


async def once(database: Database, key: IdempotencyKey | None, work: Callable[[Connection], Awaitable[str]]) -> str:
    """Run `work` in a transaction and return its reply, or the stored one if this request has been served.

    The reply is stored, so it must hold no name and no secret.
    """
    async with database.connection() as connection, connection.transaction():
        if key is None:
            return await work(connection)
        claim = {"request": key.digest, "fingerprint": key.fingerprint}
        [(fingerprint, reply)] = await rows(connection, "log/claim_request", claim)
        key.check_same_body(fingerprint)
        if reply is None:
            reply = await work(connection)
            await rows(connection, "log/answer_request", {"request": key.digest, "reply": reply})
        return str(reply)
