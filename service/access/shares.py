"""Shares: read-only tokens that can be revoked, and that end with the key or token that made them.

A rotated key hands its shares on: see the view `live_makers`.

A share's subject is a game's id, and it is then that game's spectator. A share of anything else is no caller at all:
only a route that passes its token to `find_share` takes it.
"""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.ids import UUID
from service.access.callers import TOKEN_PREFIX, Caller, derive, digest_of, mask, unauthorized
from service.problems import Problem, forbidden
from service.store.database import Database
from service.store.idempotency import IdempotencyKey, new_id

MAX_SHARES = 200  # of one subject by one maker; a revoked one counts for a day


class Subject(Struct, frozen=True):
    app: str
    name: str  # a game's id, or a word such as `standings`


class Share(Struct, omit_defaults=True):
    """`token` is given only to whoever made the share."""

    id: str
    made_by: str
    created_at: datetime
    token: str | None = None
    query: dict[str, Any] = {}


class FoundShare(Struct):
    id: str
    app: str
    subject: str
    query: dict[str, Any]


def _token(maker: Caller, share_id: str) -> str:
    return derive(TOKEN_PREFIX, maker, f"share|{share_id}".encode())


async def add_share(
    database: Database,
    maker: Caller,
    subject: Subject,
    key: IdempotencyKey | None = None,
    query: dict[str, Any] | None = None,
) -> Share:
    """The caller has checked that `maker` may read the subject. `query` is stored, so it must hold no name."""
    if maker.is_share:
        raise forbidden("A share cannot make another. Pass its own token on.")
    share_id, query = new_id(key), query or {}
    token = _token(maker, share_id)
    row = {"id": share_id, "digest": digest_of(token), "app": subject.app, "subject": subject.name}
    masked = maker.shared_proof and mask(maker.shared_proof, maker.proof, share_id)
    made_by = {"maker": maker.actor, "maker_digest": maker.own_digest, "masked_proof": masked, "most": MAX_SHARES}
    found = await database.rows("shares/add", row | made_by | {"query": msgspec.json.encode(query).decode()})
    if not found:
        raise Problem(422, "too_many_shares", f"One key or token can make {MAX_SHARES} shares of this. Revoke some.")
    [(first_maker, created_at, stored)] = found
    if stored != query:
        raise Problem(422, "idempotency_key_reused", "This Idempotency-Key was already used with another body.")
    return Share(share_id, first_maker, created_at, token, query)


async def list_shares(database: Database, caller: Caller, subject: Subject) -> list[Share]:
    """Those that still work: all of them for a referee, and their own for anyone else."""
    shares = []
    found = await database.rows("shares/list", _scope(caller, subject))
    for share_id, maker, created_at, query, digest, masked in found:
        token = _token(replace(caller, shared_proof=masked and mask(masked, caller.proof, share_id)), share_id)
        shares.append(Share(share_id, maker, created_at, token if digest_of(token) == digest else None, query))
    return shares


async def revoke_share(database: Database, caller: Caller, subject: Subject, share_id: str) -> bytes:
    """Returns its token's digest, for `Authenticator.forget`."""
    if UUID.fullmatch(share_id):
        for (digest,) in await database.rows("shares/revoke", _scope(caller, subject) | {"id": share_id}):
            return bytes(digest)
    raise Problem(404, "share_not_found", "There is no such share, or it is not yours to revoke.")


async def find_share(database: Database, token: str) -> FoundShare:
    for row in await database.grouped.rows("shares/find", {"digest": digest_of(token)}):
        return FoundShare(*row)
    raise unauthorized()


def _scope(caller: Caller, subject: Subject) -> dict[str, Any]:
    return {"app": subject.app, "subject": subject.name, "maker": None if caller.is_referee else caller.actor}
