"""Tags stand beside the log, so changing them makes no event."""

from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.store.database import Database


async def set_tags(database: Database, games: GameCache, caller: Caller, game_id: str, tags: list[str]) -> list[str]:
    tags = list(dict.fromkeys(tags))
    async with games.fresh(caller, game_id):
        caller.require_referee("change a game's tags")
        await database.rows("games/set_tags", {"game": game_id, "tags": tags})
    return tags
