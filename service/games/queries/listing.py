"""The list of games, and their tags and metadata."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, convert

from domain.match.awaited import Progress
from domain.match.commands import Dealing
from domain.match.match import Status
from domain.match.results import ResultView
from domain.match.state import Ended
from domain.match.views import Player
from domain.opening import NOT_INSTALLED, game_named
from domain.record.format import Tag
from service import clock
from service.access.callers import Caller
from service.games.cache.games import GameCache, history_of
from service.games.game import player_at
from service.games.queries.awaited import earlier_awaited, read_progress
from service.games.queries.periods import Period
from service.problems import Problem, bad_field
from service.shapes import Name
from service.store.database import Database
from service.store.search import containing, trigrams

MAX_FOUND = 2_000  # with more matches, going through the newest games fills a page sooner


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
    to_act: bool | None = None  # whether `player`, or the token's own, can move now
    overdue: bool | None = None  # whether its deadline has passed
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
    to_act: list[int]
    last_event_at: str
    seat: int | None  # of the token's player, or else of `player`
    metadata: dict[str, str] | None  # null for a player's token
    result: ResultView | None  # if the game is known only by its result
    players: list[Player]
    to_vote: list[int] = []
    deadline: str | None = None


class GamePage(Struct):
    """Newest first."""

    games: list[ListedGame]
    next: int | None


async def list_games(database: Database, games: GameCache, caller: Caller, wanted: GameFilter) -> GamePage:
    """A player's token lists that player's games."""
    own = caller.player
    app = own.app if own else caller.require_key("app", "referee", to="list games")
    if wanted.to_act is not None and own is None and wanted.player is None:
        raise bad_field("to_act", "it needs `player`, or a player's token")
    filters = {name: getattr(wanted, name) for name in wanted.__struct_fields__}
    now = clock.now()
    since, until = wanted.bounds()
    filters |= {"now": now, "since": since, "until": until} | await _search(database, wanted.q)
    scope = {"app": None if caller.role == "admin" else app, "own": own and own.key, "limit": wanted.limit + 1}
    rows = await database.rows("games/list", filters | scope)
    # The games of a package that was removed are still listed.
    if wanted.game is not None and not rows and not await database.rows("titles/list", {**scope, "name": wanted.game}):
        game_named(wanted.game)
    listed = []
    for _, texts, bots, *columns, result, stored in rows[: wanted.limit]:
        game = ListedGame(*columns, result=convert(result, ResultView | None), players=[])  # type: ignore[misc]
        game.players = [player_at(seat, texts or {}, bots[seat] if bots else None) for seat in range(len(game.scores))]
        if stored is None:
            game.to_act, progress = await _earlier(database, games, game)
        else:
            progress = read_progress(stored)
        game.to_vote, game.deadline = list(progress.to_vote), progress.deadline
        can_move, overdue = game.status == "playing" and game.seat in game.to_act, (game.deadline or now) < now
        if wanted.to_act in (None, can_move) and wanted.overdue in (None, overdue):
            listed.append(game)
    return GamePage(listed, rows[wanted.limit - 1][0] if len(rows) > wanted.limit else None)


async def _search(database: Database, text: str | None) -> dict[str, object]:
    """The filter for `q`: the games that match, or else the pattern to try on each."""
    if not text:
        return {"q": None, "found": None}
    wanted = {"pattern": containing(text), "trigrams": trigrams(text) or None, "limit": MAX_FOUND + 1}
    found = [game for (game,) in await database.rows("search/games", wanted)]
    return {"q": wanted["pattern"], "found": None} if len(found) > MAX_FOUND else {"q": None, "found": found}


async def _earlier(database: Database, games: GameCache, listed: ListedGame) -> tuple[list[int], Progress]:
    try:
        async with games.slot(listed.id) as slot:
            history = history_of(await games.refresh(slot))
        [(_, to_act, progress)] = (await earlier_awaited(database, games.histories, history, [listed.version])).values()
        return list(to_act), progress
    except Problem as problem:
        if problem.code not in ("log_damaged", NOT_INSTALLED):
            raise
        return listed.to_act or [], Progress()  # one unreadable game must not hide the others


async def read_tags(database: Database, games: GameCache, caller: Caller, game_id: str) -> list[str]:
    async with games.fresh(caller, game_id):
        tags: list[str] = (await database.rows("games/tags", {"game": game_id}))[0][0]
        return tags


async def read_metadata(database: Database, games: GameCache, caller: Caller, game_id: str) -> dict[str, str]:
    async with games.fresh(caller, game_id):
        caller.require_key("app", "referee", to="read a game's metadata")
        [(metadata,)] = await database.rows("games/metadata", {"game": game_id})
        return dict(metadata)
