"""Finding a game that may have been entered twice, so that whoever enters or voids one is told of the other."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from projections.duplicates import CARDS_THAT_IDENTIFY
from service.games.game import Game
from service.store.database import Database


class Outcome(Struct):
    game: str | None  # its own, which is no copy of it
    kind: str
    players: Sequence[str | None]  # the app's ids
    scores: Sequence[int] | None
    winners: Sequence[int]
    at: datetime


def outcome_of(game: Game, at: datetime | None) -> Outcome:
    rules, state = game.match.rules, game.match.state
    scores = state.totals(rules.seats) if state.round_scores else None
    players = [player.id for player in game.players]
    return Outcome(game.id, rules.setup.game, players, scores, state.winners, at or datetime.now(UTC))


async def with_same_outcome(
    database: Database, app: str, outcomes: Sequence[Outcome], *, results: bool | None
) -> dict[int, str]:
    """By an outcome's index, a game that came out alike: a result alone, a game with moves, or with None either."""
    wanted = {"app": app, "outcomes": msgspec.json.encode(outcomes).decode(), "results": results}
    return {number - 1: game for number, game in await database.rows("copies/same_outcome", wanted)}


async def notes_on_voiding(database: Database, game: Game) -> list[str]:
    """Statistics count one of several copies, so voiding that one lets the next count."""
    rules = game.match.rules
    if game.match.status != "finished" or rules.setup.dealing != "table":
        return []
    players = [player.id for player in game.players] if rules.shared_deals else None
    wanted = {"game": game.id, "players": players, "identifying": CARDS_THAT_IDENTIFY}
    alike = {other: "cards and scores" for (other,) in await database.rows("copies/same_deal", wanted)}
    [(dated_at,)] = await database.rows("copies/date", {"game": game.id})
    for other in (await with_same_outcome(database, game.app, [outcome_of(game, dated_at)], results=None)).values():
        alike.setdefault(other, "players and outcome")
    return [
        f"Game {other} has the same {what}, and counts once this one is void. If it should not, void it too."
        for other, what in alike.items()
    ]
