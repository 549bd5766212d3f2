"""From a key or token to its caller."""

import hmac
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from cachetools import LRUCache
from msgspec.structs import replace

from domain.ids import UUID
from service.access.callers import (
    PLAYER_TOKEN_PREFIX,
    TOKEN_PREFIX,
    AppScope,
    Caller,
    digest_of,
    mask,
    proof_of,
    unauthorized,
)
from service.access.player_callers import PlayerCallers
from service.access.rates import RateLimits
from service.access.shares import FoundShare, find_share
from service.problems import Problem, forbidden, ignoring
from service.store.database import Database
from service.store.idempotency import idempotency_key, new_id

KEY_TRUST_S = 1.0  # how long a key or a share that another process has revoked can still work here
MAX_REMEMBERED = 20_000


class Authenticator:
    """A game's own token may come from memory, because the game checks on every use that it has not been replaced."""

    def __init__(
        self, database: Database, rates: RateLimits, cached_tokens: Callable[[str], Mapping[str, bytes]]
    ) -> None:
        self._database, self._rates, self._cached_tokens = database, rates, cached_tokens
        self._known: LRUCache[bytes, tuple[Caller, float]] = LRUCache(MAX_REMEMBERED)
        self.players = PlayerCallers(database)

    async def identify(self, credential: str, game_id: str | None = None, *, charge: bool = True) -> Caller:
        """Each call counts against the caller's rate limit. Asking again within one request should not.

        `game_id` is the game that is asked for: if it is in memory, its tokens need no query.
        A player's token gives their seat in it.
        """
        digest = digest_of(credential)
        known = self._known.get(digest)
        if known is not None and (known[1] > time.monotonic()):
            caller = known[0]
        elif credential.startswith(PLAYER_TOKEN_PREFIX):
            caller = await self.players.identify(digest, proof_of(credential), game_id)
        elif game_id and (holder := self._holder_in_memory(digest, game_id)):
            caller = _holding(holder, game_id, digest, credential)
        else:
            caller = await self._look_up(credential, digest)
        if charge:
            self._rates.charge(caller)
        return caller

    async def in_app_scope(self, caller: Caller, path: str, key: bytes | None, game_id: str | None) -> Caller:
        """The caller of a request with this idempotency key, which all of an app's `app` keys can retry alike."""
        scope, path = caller.app_scope, path.lower()
        if scope is None or key is None:
            return caller
        if scope.had_own_scope:
            own = idempotency_key(caller.proof, path, key, b"")
            game = game_id if game_id and UUID.fullmatch(game_id.lower()) else None
            wanted = {"request": own.digest, "game": game, "share": new_id(own)}
            if await self._database.grouped.rows("keys/served_in_own_scope", wanted):
                return caller
        return replace(caller, shared_proof=hmac.digest(scope.secret, path.encode() + b"\n" + key, "sha256"))

    def _holder_in_memory(self, digest: bytes, game_id: str) -> str | None:
        for holder, each in self._cached_tokens(game_id).items():
            if each == digest:
                return holder
        return None

    async def _look_up(self, credential: str, digest: bytes) -> Caller:
        trusted_until = time.monotonic() + KEY_TRUST_S
        if credential.startswith(TOKEN_PREFIX):
            caller = await self._token(credential, digest)
        else:
            caller = await self._key(digest, proof_of(credential))
        self._known[digest] = caller, trusted_until if caller.is_revocable else math.inf
        return caller

    async def share_of(self, subject: str, credential: str) -> FoundShare | None:
        """The share, if this is the token of one of that subject. It counts against a token's rate limit."""
        if not credential.startswith(TOKEN_PREFIX):
            return None
        with ignoring(Problem, 401):
            share = await find_share(self._database, credential)
            if share.subject == subject:
                self._rates.charge(Caller("spectator", f"share:{share.id}", digest_of(credential), game=subject))
                return share
        return None

    def forget(self, digest: bytes) -> None:
        self._known.pop(digest, None)

    async def _token(self, credential: str, digest: bytes) -> Caller:
        for game_id, holder in await self._database.grouped.rows("keys/find_token", {"digest": digest}):
            return _holding(holder, game_id, digest, credential)
        share = await find_share(self._database, credential)
        if not UUID.fullmatch(share.subject):
            raise forbidden(f"This token shows only {share.subject}.")
        return Caller("spectator", f"share:{share.id}", digest, proof_of(credential), game=share.subject)

    async def _key(self, digest: bytes, proof: bytes) -> Caller:
        found = await self._database.rows("keys/find_key", {"digest": digest})
        if not found:
            raise unauthorized()
        [(key, role, app, masked_proof, app_secret, had_own_scope)] = found
        if masked_proof is not None:
            proof = mask(masked_proof, proof, key)
        scope = AppScope(app_secret, had_own_scope) if role == "app" else None
        return Caller(role, f"{role}:{key}", digest, proof, app=app, app_scope=scope)


def _holding(holder: str, game_id: str, digest: bytes, credential: str) -> Caller:
    role: Any
    role, _, seat = holder.partition(":")
    return Caller(role, holder, digest, proof_of(credential), None, game_id, int(seat) if seat else None)
