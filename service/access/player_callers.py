"""From a player's token to its caller: the player, or on a route of one of their games, their seat."""

import asyncio
import time

from cachetools import LRUCache

from domain.ids import UUID
from service.access.callers import Caller, CallingPlayer, shut_out, unauthorized
from service.store.database import Database

TRUST_S = 1.0  # how long a token that another process has revoked can still work here
MAX_REMEMBERED = 100_000


class PlayerCallers:
    """All that it remembers holds until the count of revocations changes, so a slow table's move needs no query."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: LRUCache[tuple[bytes, str | None], Caller] = LRUCache(MAX_REMEMBERED)
        self._revocations = -1
        self._trusted_until = 0.0
        self._checking = asyncio.Lock()

    async def identify(self, digest: bytes, proof: bytes, game_id: str | None) -> Caller:
        if time.monotonic() > self._trusted_until:
            await self._check_revocations()
        known = self._known  # if it is replaced during the query, the answer may be stale, and goes with it
        caller = known.get((digest, game_id))
        if caller is None:
            caller = await self._find(digest, proof, game_id)
            if caller.game == game_id:  # "no seat there" is not kept: the game may yet be created
                known[digest, game_id] = caller
        return caller

    def forget(self) -> None:
        """After a revocation by this process, so that it holds here at once."""
        self._known = LRUCache(MAX_REMEMBERED)

    async def _check_revocations(self) -> None:
        async with self._checking:
            asked_at = time.monotonic()
            if asked_at > self._trusted_until:
                [(count,)] = await self._database.rows("player_tokens/revocations")
                if count != self._revocations:
                    self.forget()
                self._revocations, self._trusted_until = count, asked_at + TRUST_S

    async def _find(self, digest: bytes, proof: bytes, game_id: str | None) -> Caller:
        game = game_id.lower() if game_id and UUID.fullmatch(game_id.lower()) else None
        found = await self._database.grouped.rows("player_tokens/find", {"digest": digest, "game": game})
        if not found:
            raise unauthorized()
        key, app, player_id, seat, seat_digest, replaced = found[0]
        player = CallingPlayer(key, app, player_id, digest)
        if seat is None:
            return Caller("player", "player", digest, proof, player=player)
        if replaced:
            raise shut_out()
        # It borrows the digest of the seat's token, so the game refuses it as soon as that is replaced.
        # A result or an imported line has no tokens.
        return Caller("seat", f"seat:{seat}", seat_digest or b"", proof, game=game, seat=seat, player=player)
