"""A game's table and scores, as the caller may see them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from domain.match.events import Event
from domain.match.facts import Named
from domain.match.match import Match, replay
from domain.match.rules import Rules
from domain.match.scoring import ScoreEntry, score_entries
from domain.match.viewer import Viewer
from domain.match.views import View, seen_facts, view
from service.access.callers import Caller
from service.games.cache.games import GameCache, history_of
from service.games.game import Game
from service.games.visibility import log_table_look, table_viewer
from service.problems import Problem
from service.store.database import Database


class Scores(Struct):
    """A seat's `entries` for a scored round add up to its score in `round_scores`."""

    version: int
    scores: list[int]
    round_scores: list[tuple[int, ...]]
    entries: list[ScoreEntry]


class Look(Struct):
    version: int
    seat: int
    actor: str
    actor_name: str | None
    looked_at: datetime


def no_such_version(version: int, latest: int) -> Problem:
    return Problem(404, "no_such_version", f"There is no version {version}: the game is at {latest}.")


async def read_view(
    database: Database,
    games: GameCache,
    caller: Caller,
    game_id: str,
    *,
    at_version: int | None = None,
    seat: int | None = None,
) -> View:
    async with games.fresh(caller, game_id) as game:
        if at_version is None or at_version == game.match.version:
            return await current_view(database, caller, game, seat)
        if at_version > game.match.version:
            raise no_such_version(at_version, game.match.version)
        over = game.match.over
    match = await games.histories.run(history_of(game, at_version), replay)
    reasons = await games.reasons(game_id, match.proceedings.proposals)
    return await _shown(database, caller, game, match, reasons, seat, over=over)


async def current_view(database: Database, caller: Caller, game: Game, seat: int | None = None) -> View:
    return await _shown(database, caller, game, game.match, game.reasons, seat, over=game.match.over)


async def _shown(
    database: Database,
    caller: Caller,
    game: Game,
    match: Match,
    reasons: dict[int, str],
    seat: int | None,
    *,
    over: bool,
) -> View:
    viewer = table_viewer(caller, match, seat, over=over)
    await log_table_look(database, caller, match, [viewer.seat], over=over)
    return view(match, viewer, game.players, reasons)


async def read_scores(games: GameCache, caller: Caller, game_id: str) -> Scores:
    async with games.fresh(caller, game_id) as game:
        rules, state = game.match.rules, game.match.state
        scores = Scores(game.match.version, state.totals(rules.seats), state.round_scores.copy(), [])
    scores.entries = await games.histories.run(history_of(game, scores.version), score_entries)
    return scores


async def read_looks(database: Database, games: GameCache, caller: Caller, game_id: str) -> list[Look]:
    """At a real table, a look at a seat counts only once the server has been told a hidden card of that seat."""
    async with games.fresh(caller, game_id) as game:
        looks = [Look(*row) for row in await database.rows("games/looks", {"game": game_id})]
        if not looks or game.match.rules.setup.dealing != "table":
            return looks
        history = history_of(game)
    secret_from = await games.histories.run(history, _first_secrets)
    for seat, version in await database.rows("looks/first_refusals", {"game": game_id}):  # they name cards too
        if seat not in secret_from or version < secret_from[seat]:
            secret_from[seat] = version
    return [look for look in looks if look.version >= secret_from.get(look.seat, look.version + 1)]


def _first_secrets(rules: Rules[Any], events: Sequence[Event]) -> dict[int, int]:
    """By seat, the first version that shows it a card which a spectator cannot see. Undone events count."""
    first: dict[int, int] = {}
    for event in events:
        # A card that was named as it was played is public.
        facts = [fact for fact in event.facts if not (isinstance(fact, Named) and not fact.secret)]
        public = seen_facts(rules, facts, Viewer(None, False))
        for seat in range(rules.seats):
            if seat not in first and seen_facts(rules, facts, Viewer(seat, False)) != public:
                first[seat] = event.version
    return first
