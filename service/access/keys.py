"""Making, listing and revoking keys."""

import secrets
from datetime import datetime
from uuid import UUID, uuid4

import psycopg
from msgspec import Struct

from projections import sql
from projections.connecting import connect
from service.access.authenticator import Authenticator
from service.access.callers import ADMIN_APP, KEY_PREFIX, Caller, KeyRole, derive, digest_of
from service.problems import Problem, bad_field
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


class IssuedKey(Struct):
    key: str
    id: str
    role: KeyRole
    name: str
    app: str


class KeyInfo(Struct):
    id: str
    role: KeyRole
    name: str
    app: str
    created_at: datetime
    revoked_at: datetime | None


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
        await rows(connection, "keys/add_key", row)
        return f"{key.id} {nonce}"

    return issued(*(await once(database, retry_key, store)).split())


async def list_keys(database: Database, caller: Caller) -> list[KeyInfo]:
    caller.require_key(to="list keys")
    return [KeyInfo(*row) for row in await database.rows("keys/list_keys")]


async def revoke_key(database: Database, authenticator: Authenticator, caller: Caller, key_id: str) -> None:
    caller.require_key(to="revoke keys")
    revoked = await database.rows("keys/revoke_key", {"id": key_id})
    if not revoked:
        raise Problem(404, "key_not_found", "There is no such key.")
    authenticator.forget(revoked[0][0])


def ensure_admin_key(database_url: str, configured: str) -> str | None:
    """Store the configured key. With none, and no admin key that works, make one and return it."""
    with connect(database_url) as connection, connection.transaction():
        connection.execute(sql.read("keys/lock"))  # servers may start together
        if configured:
            _add_admin_key(connection, configured, "TABLELOG_ADMIN_KEY")
        elif not connection.execute(sql.read("keys/any_admin")).fetchall():
            return _add_admin_key(connection, KEY_PREFIX + secrets.token_urlsafe(32), "first admin key")
        return None


def new_demo_key(database_url: str) -> str:
    """A key is shown only once, so each run of the demo makes its own and revokes the last one's."""
    name = "made by tablelog demo"
    with connect(database_url) as connection, connection.transaction():
        connection.execute(sql.read("keys/revoke_by_name"), (name,))
        return _add_admin_key(connection, KEY_PREFIX + secrets.token_urlsafe(32), name)


def _add_admin_key(connection: psycopg.Connection, key: str, name: str) -> str:
    row = {"id": str(uuid4()), "digest": digest_of(key), "role": "admin", "name": name, "app": ADMIN_APP}
    connection.execute(sql.read("keys/add_key"), row)
    return key
