"""The moves that were refused, for the referee."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.visibility import log_look
from service.store.database import Database


class RefusedMove(Struct):
    version: int  # the game's, when it refused
    seat: int | None
    actor: str
    refused_at: datetime
    move: dict[str, Any]
    code: str
    detail: str


async def list_refusals(database: Database, games: GameCache, caller: Caller, game_id: str) -> list[RefusedMove]:
    async with games.fresh(caller, game_id) as game:
        caller.require_referee("read refused moves")
        refused = [
            RefusedMove(version, seat, actor, at, msgspec.json.decode(move), code, detail)
            for _, version, seat, actor, at, move, code, detail in await database.rows(
                "games/refusals", {"game": game_id}
            )
        ]
        if refused and game.match.rules.hidden_cards and not game.match.over and caller.role != "app":
            await log_look(database, caller, game.match, {each.seat for each in refused})  # they name cards
        return refused
