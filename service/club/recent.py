"""What was played lately: a player's games and form, and the names and tags that a form suggests."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, convert

from domain.match.results import ResultView
from domain.match.winning import WinRule
from domain.registry import GAMES
from service.games.game import player_at
from service.store.database import Database

GAMES_FOR_SUGGESTIONS = 300
MAX_TAGS = 30
GAMES_IN_FORM = 10

Outcome = Literal["won", "tied", "lost"]


class PlayedGame(Struct):
    id: str
    game: str
    status: str
    simulated: bool
    dated_at: datetime
    seat: int
    scores: list[int]
    winners: list[int]
    result: ResultView | None
    names: list[str]

    @property
    def outcome(self) -> Outcome | None:
        if self.status != "finished":
            return None
        if self.seat not in self.winners:
            return "lost"
        seats = len(self.scores)
        if self.result:
            rule = WinRule(seats, self.result.wins, self.result.sides)
        else:
            rule = GAMES[self.game].win_rule_at(seats) if self.game in GAMES else WinRule(seats)
        return "won" if rule.shares(self.winners)[self.seat] == 1 else "tied"


async def recent_games(database: Database, app: str, player_id: str, limit: int) -> list[PlayedGame]:
    games = []
    for *columns, result, texts in await database.rows(
        "players/recent_games", {"app": app, "player": player_id, "limit": limit}
    ):
        game = PlayedGame(*columns, result=convert(result, ResultView | None), names=[])  # type: ignore[misc]
        game.names = [player_at(seat, texts or {}, None).name for seat in range(len(game.scores))]
        games.append(game)
    return games


def form_of(games: list[PlayedGame]) -> list[Outcome]:
    """Of the latest finished games among people, the latest first."""
    return [game.outcome for game in games if game.outcome and not game.simulated][:GAMES_IN_FORM]


async def recent_names(database: Database, app: str) -> list[str]:
    found = await database.rows("players/recent_names", {"app": app, "games": GAMES_FOR_SUGGESTIONS})
    return [name for (name,) in found]


async def recent_tags(database: Database, app: str) -> list[str]:
    found = await database.rows("games/recent_tags", {"app": app, "games": GAMES_FOR_SUGGESTIONS, "limit": MAX_TAGS})
    return [tag for (tag,) in found]
