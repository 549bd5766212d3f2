"""The list of games, and their tags."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from domain.match.commands import Dealing
from domain.match.match import Status
from domain.match.state import Ended
from domain.match.views import Player
from domain.opening import game_named
from domain.record.format import Tag
from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.game import player_at
from service.games.queries.periods import Period
from service.shapes import Name
from service.store.database import Database
from service.store.search import containing


class GameFilter(Period):
    game: Annotated[str, Meta(max_length=64)] | None = None
    status: Status | None = None
    player: Name | None = None  # the app's id for them
    tag: Tag | None = None
    every_tag: Annotated[list[Tag], Meta(max_length=50)] = []
    q: Name | None = None  # part of a player's name or of a tag
    simulated: bool | None = None
    ended: Ended | None = None
    voided: bool = False  # void games are listed only apart
    after: Annotated[int, Meta(ge=0, le=2**62)] | None = None  # the `next` of the page before
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class ListedGame(Struct):
    id: str
    game: str
    version: int
    status: Status
    dealing: Dealing
    simulated: bool
    imported: bool
    tags: list[str]
    scores: list[int]
    round_scores: list[list[int]]
    winners: list[int]
    created_at: datetime
    dated_at: datetime  # when it finished, or else when it was created: what `from` and `to` go by
    ended: Ended | None
    voided: bool
    players: list[Player]


class GamePage(Struct):
    """Newest first."""

    games: list[ListedGame]
    next: int | None


async def list_games(database: Database, caller: Caller, wanted: GameFilter) -> GamePage:
    app = caller.require_key("app", "referee", to="list games")
    if wanted.game is not None:
        game_named(wanted.game)
    filters = {name: getattr(wanted, name) for name in wanted.__struct_fields__}
    since, until = wanted.bounds()
    filters |= {"since": since, "until": until, "q": wanted.q and containing(wanted.q)}
    scope = {"app": None if caller.role == "admin" else app, "limit": wanted.limit + 1}
    rows = await database.rows("games/list", filters | scope)
    games = []
    for _, texts, bots, *columns in rows[: wanted.limit]:
        game = ListedGame(*columns, players=[])  # type: ignore[misc]
        game.players = [player_at(seat, texts or {}, bots[seat] if bots else None) for seat in range(len(game.scores))]
        games.append(game)
    return GamePage(games, rows[wanted.limit - 1][0] if len(rows) > wanted.limit else None)


async def read_tags(database: Database, games: GameCache, caller: Caller, game_id: str) -> list[str]:
    async with games.fresh(caller, game_id):
        tags: list[str] = (await database.rows("games/tags", {"game": game_id}))[0][0]
        return tags
