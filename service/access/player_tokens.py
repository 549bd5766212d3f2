"""Issuing, listing and revoking players' tokens. None of it touches a game. The caller has been checked for `app`."""

import secrets
from datetime import datetime
from uuid import uuid4

from msgspec import Struct

from service.access.authenticator import Authenticator
from service.access.callers import PLAYER_TOKEN_PREFIX, Caller, derive, digest_of
from service.problems import Problem
from service.shapes import Body, Name
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once

MAX_PER_PLAYER = 100


class NewPlayerToken(Body):
    """`name` tells the player's devices apart. `player_name` is used only if the player is new."""

    name: Name | None = None
    player_name: Name | None = None


class IssuedPlayerToken(Struct):
    token: str
    token_id: str


class PlayerToken(Struct):
    token_id: str
    name: str | None
    created_at: datetime


class PlayerTokens(Struct):
    tokens: list[PlayerToken]


async def issue_token(
    database: Database,
    app: str,
    caller: Caller,
    player_id: str,
    wanted: NewPlayerToken,
    retry_key: IdempotencyKey | None = None,
) -> IssuedPlayerToken:
    player = {"app": app, "player": player_id}

    def issued(token_id: str, nonce: str) -> IssuedPlayerToken:
        return IssuedPlayerToken(derive(PLAYER_TOKEN_PREFIX, caller, f"player|{nonce}".encode()), token_id)

    async def store(connection: Connection) -> str:
        nonce = secrets.token_hex(16)
        new = issued(str(uuid4()), nonce)
        named = player | {"name": wanted.player_name or player_id}
        [(key, merged)] = await rows(connection, "player_tokens/hold_player", named)
        if merged:
            raise Problem(409, "player_merged", "This player was merged into another. Issue the token for that one.")
        row = {"id": new.token_id, "digest": digest_of(new.token), "key": key, "name": wanted.name}
        if not await rows(connection, "player_tokens/add", row | {"most": MAX_PER_PLAYER}):
            raise Problem(422, "too_many_tokens", f"A player has at most {MAX_PER_PLAYER} tokens. Revoke an old one.")
        return f"{new.token_id} {nonce}"

    return issued(*(await once(database, retry_key, store)).split())


async def list_tokens(database: Database, app: str, player_id: str) -> PlayerTokens:
    found = await database.rows("player_tokens/list", {"app": app, "player": player_id})
    if not found:
        raise Problem(404, "player_not_found", "This app has no such player.")
    return PlayerTokens([PlayerToken(*row) for row in found if row[0] is not None])


async def revoke_token(
    database: Database, authenticator: Authenticator, app: str, player_id: str, token_id: str
) -> None:
    wanted = {"app": app, "player": player_id, "id": token_id.lower()}
    if not await database.rows("player_tokens/revoke", wanted):
        raise Problem(404, "token_not_found", "This player has no such token; perhaps it is already revoked.")
    authenticator.players.forget()
