"""Making, listing, rotating and revoking keys."""

import secrets
from datetime import datetime
from pathlib import Path
from typing import Annotated
from uuid import UUID, uuid4

import psycopg
from msgspec import Meta, Struct
from msgspec.structs import replace

from projections import sql
from projections.connecting import connect
from service.access.authenticator import Authenticator
from service.access.callers import (
    ADMIN_APP,
    KEY_PREFIX,
    Caller,
    KeyRole,
    derive,
    digest_of,
    mask,
    proof_of,
    unauthorized,
)
from service.problems import Problem, bad_field, forbidden
from service.shapes import Body, Name
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once


class NewKey(Body):
    """`app` is the app whose games a referee's key works on, or that a further app key is for.

    Without it, an app key starts a new app, and a referee's key is for the games that admins create.
    """

    role: KeyRole
    name: Name
    app: UUID | None = None


class Rotation(Body):
    """The old key works for `grace_s` more seconds, in which a lost answer can be asked for again."""

    grace_s: Annotated[int, Meta(ge=0, le=30 * 86_400)] = 86_400


class IssuedKey(Struct):
    key: str
    id: str
    role: KeyRole
    name: str
    app: str


class KeyInfo(Struct):
    """`parent` is the key that made it, as an admin or by rotating. A rotated key has `expires_at`."""

    id: str
    role: KeyRole
    name: str
    app: str
    created_at: datetime
    revoked_at: datetime | None
    parent: str | None
    expires_at: datetime | None


async def issue_key(database: Database, caller: Caller, wanted: NewKey, retry_key: IdempotencyKey | None) -> IssuedKey:
    caller.require_key(to="make keys")
    if wanted.app is not None and wanted.role in ("admin", "analyst"):
        raise bad_field("app", f"an {wanted.role}'s key is not tied to one app")

    def issued(key_id: str, nonce: str) -> IssuedKey:
        app = str(wanted.app or (key_id if wanted.role == "app" else ADMIN_APP))
        return IssuedKey(derive(KEY_PREFIX, caller, f"key|{nonce}".encode()), key_id, wanted.role, wanted.name, app)

    async def store(connection: Connection) -> str:
        nonce = secrets.token_hex(16)
        key = issued(str(uuid4()), nonce)
        if wanted.app is not None and not await rows(connection, "keys/find_app", {"app": key.app}):
            raise Problem(422, "unknown_app", "`app` is not the app of any key.")
        row = {"id": key.id, "digest": digest_of(key.key), "role": key.role, "name": key.name, "app": key.app}
        await _lock_as(connection, caller)
        await rows(connection, "keys/add_key", row | {"parent": _key_id(caller)})
        return f"{key.id} {nonce}"

    return issued(*(await once(database, retry_key, store)).split())


def without_inheritance(caller: Caller, credential: str) -> Caller:
    """The caller with a proof that none of its earlier or fellow keys has, so that none can work out its heir."""
    return replace(caller, proof=proof_of(credential), shared_proof=None)


async def rotate_key(
    database: Database,
    authenticator: Authenticator,
    caller: Caller,
    credential: str,
    wanted: Rotation,
    retry_key: IdempotencyKey | None,
) -> IssuedKey:
    """The heir gets the caller's proof, and with it the same tokens on a retry and the same ids for the same sheets."""
    if caller.app is None:
        raise forbidden("Only a key can be rotated. A game's token is replaced at `/v1/games/{id}/tokens`.")
    replaced: list[bytes] = []

    def heir(nonce: str) -> str:
        return derive(KEY_PREFIX, without_inheritance(caller, credential), f"key|{nonce}".encode())

    async def store(connection: Connection) -> str:
        key_id, nonce = str(uuid4()), secrets.token_hex(16)
        key = heir(nonce)
        row = {"id": key_id, "digest": digest_of(key), "masked_proof": mask(caller.proof, proof_of(key), key_id)}
        await _lock_as(connection, caller)
        found = await rows(connection, "keys/rotate", row | {"parent": _key_id(caller), "grace_s": wanted.grace_s})
        if not found:
            raise forbidden("This key has been rotated already. If not by you, tell an admin.")
        replaced.extend(digest for (digest,) in found)
        return f"{key_id} {nonce}"

    key_id, nonce = (await once(database, retry_key, store)).split()
    for digest in replaced:
        authenticator.forget(digest)
    [described] = await database.rows("keys/describe", {"id": key_id})
    return IssuedKey(heir(nonce), key_id, *described)


def _key_id(caller: Caller) -> str:
    return caller.actor.partition(":")[2]


async def _lock_as(connection: Connection, caller: Caller) -> None:
    """So that a key which is being revoked, or is still trusted from memory, leaves no descendant behind."""
    await connection.execute(sql.read("keys/lock"))
    if not await rows(connection, "keys/find_key", {"digest": caller.digest}):
        raise unauthorized()


async def list_keys(database: Database, caller: Caller) -> list[KeyInfo]:
    caller.require_key(to="list keys")
    return [KeyInfo(*row) for row in await database.rows("keys/list_keys")]


async def revoke_key(
    database: Database, authenticator: Authenticator, caller: Caller, key_id: str, *, descendants: bool = False
) -> None:
    caller.require_key(to="revoke keys")
    async with database.connection() as connection, connection.transaction():
        await connection.execute(sql.read("keys/lock"))
        revoked = await rows(connection, "keys/revoke_key", {"id": key_id, "descendants": descendants})
    if not revoked:
        raise Problem(404, "key_not_found", "There is no such key.")
    for (digest,) in revoked:
        authenticator.forget(digest)


def ensure_admin_key(database_url: str, configured: str) -> str | None:
    """Store the configured key. With none, and no admin key that works, make one and return it."""
    with connect(database_url) as connection, connection.transaction():
        connection.execute(sql.read("keys/lock"))  # servers may start together
        if configured:
            _add_admin_key(connection, configured, "TABLELOG_ADMIN_KEY")
        elif not connection.execute(sql.read("keys/any_admin")).fetchall():
            return _add_admin_key(connection, KEY_PREFIX + secrets.token_urlsafe(32), "first admin key")
        return None


def demo_key(database_url: str, file: Path) -> str:
    """The key in the file, while it works. Otherwise a new one takes its place, and the demo's others are revoked."""
    name, kept = "the demo's key", file.read_text().strip() if file.exists() else ""
    with connect(database_url) as connection, connection.transaction():
        if kept and connection.execute(sql.read("keys/find_key"), {"digest": digest_of(kept)}).fetchall():
            return kept
        for each in (name, "made by tablelog demo"):  # as 0.2.0 named it
            connection.execute(sql.read("keys/revoke_by_name"), (each,))
        key = _add_admin_key(connection, KEY_PREFIX + secrets.token_urlsafe(32), name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.write_text(key + "\n")
        return key


def _add_admin_key(connection: psycopg.Connection, key: str, name: str) -> str:
    row = {"id": str(uuid4()), "digest": digest_of(key), "role": "admin", "name": name, "app": ADMIN_APP}
    connection.execute(sql.read("keys/add_key"), row | {"parent": None})
    return key
