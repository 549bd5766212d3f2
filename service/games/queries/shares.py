from service.access.callers import Caller
from service.access.shares import Subject
from service.games.cache.games import GameCache


async def game_subject(games: GameCache, caller: Caller, game_id: str) -> Subject:
    """The game as the subject of shares, for a caller who has access to it."""
    async with games.fresh(caller, game_id) as game:
        return Subject(game.app, game.id)
