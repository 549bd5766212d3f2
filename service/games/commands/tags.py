"""Tags and metadata stand beside the log, so changing them makes no event."""

import msgspec

from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.store.database import Database


async def set_tags(database: Database, games: GameCache, caller: Caller, game_id: str, tags: list[str]) -> list[str]:
    tags = list(dict.fromkeys(tags))
    async with games.fresh(caller, game_id):
        caller.require_referee("change a game's tags")
        await database.rows("games/set_tags", {"game": game_id, "tags": tags})
    return tags


async def set_metadata(
    database: Database, games: GameCache, caller: Caller, game_id: str, metadata: dict[str, str]
) -> None:
    async with games.fresh(caller, game_id):
        caller.require_key("app", "referee", to="change a game's metadata")
        await database.rows("games/set_metadata", {"game": game_id, "metadata": msgspec.json.encode(metadata).decode()})
