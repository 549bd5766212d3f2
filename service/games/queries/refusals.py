"""The moves that were refused, for the referee."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from domain.message import Message, message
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
    values: dict[str, Any] = {}


async def list_refusals(
    database: Database, games: GameCache, caller: Caller, game_id: str, in_words: Callable[[Message], str] = str
) -> list[RefusedMove]:
    async with games.fresh(caller, game_id) as game:
        caller.require_referee("read refused moves")
        rows, refused = await database.rows("games/refusals", {"game": game_id}), []
        for _, version, seat, actor, at, move, code, detail, stored in rows:
            said = _from_json(msgspec.json.decode(stored)) if stored else message(detail)
            tried = msgspec.json.decode(move)
            refused.append(RefusedMove(version, seat, actor, at, tried, code, in_words(said), said.flat_values()))
        if refused and game.match.rules.hidden_cards and not game.match.over and caller.role != "app":
            await log_look(database, caller, game.match, {each.seat for each in refused})  # they name cards
        return refused


def _from_json(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"template", "values"}:
        return Message(value["template"], {name: _from_json(each) for name, each in value["values"].items()})
    return [_from_json(each) for each in value] if isinstance(value, list) else value
