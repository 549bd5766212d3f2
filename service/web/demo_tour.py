"""What the first page offers once `tablelog demo` has loaded its games."""

from msgspec import Struct

from service.access.callers import Caller, digest_of
from service.games.cache.games import GameCache
from service.games.commands.creation import first_tokens
from service.store.database import Database
from service.web.links import sign_in_url

GAME_TO_PLAY = "de300000-0000-4000-8000-000000000001"  # made last, so the rest is there if it is
DISPUTED_GAME = "de300000-0000-4000-8000-000000000002"
SEASON_TAG = "made-up-season"


class Tour(Struct):
    play: str
    corrected_at: int
    disputed: str = f"/games/{DISPUTED_GAME}"
    season: str = f"/standings?tag={SEASON_TAG}"


async def demo_tour(database: Database, games: GameCache, caller: Caller) -> Tour | None:
    if caller.role != "admin" or not await database.rows("games/tags", {"game": GAME_TO_PLAY}):
        return None
    async with games.fresh(caller, GAME_TO_PLAY) as game:
        token = first_tokens(caller, game)["seat:0"]
        works = game.tokens.get("seat:0") == digest_of(token) and not game.match.over
    async with games.fresh(caller, DISPUTED_GAME) as disputed:  # the correction comes before the corrected entry
        return Tour(sign_in_url("", token) if works else "/games/new", disputed.match.version - 1)
