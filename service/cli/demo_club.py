"""The demo's made-up club: a season, a dispute, and a game that waits for the visitor. Bots make every move."""

import os
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

import msgspec

from domain.domination.moves import DiscardCard, KeepCard
from domain.match.bots import next_bot_move
from domain.match.events import Event
from domain.match.views import legal_moves
from service.access.callers import ADMIN_APP, Caller
from service.app.runtime import Runtime
from service.club.results.shapes import NewResult, ResultsQuery
from service.games.commands.corrections import Correction, CorrectionBody, Edit
from service.games.commands.creation import NewGame, NewPlayer, issue_tokens, open_game
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandOptions
from service.games.commands.simulation import Simulation, bot_player, simulate_game
from service.problems import EXPLAINED
from service.web.demo_tour import DISPUTED_GAME, GAME_TO_PLAY, SEASON_TAG

PLAYERS = [f"{name} (made up)" for name in ("Ana", "Bo", "Cy", "Di", "Eli", "Fay", "Gus", "Hal")]
CARELESS = PLAYERS[5:]  # the random bot plays for them, so the standings have something to show
EVENINGS, TABLE = 6, 4


async def load_club(runtime: Runtime, key: str) -> None:
    """A run that was interrupted is taken up where it stopped."""
    if await runtime.database.rows("games/tags", {"game": GAME_TO_PLAY}):
        return
    caller = await runtime.authenticator.identify(key)
    entered = sum(games for _, games in await runtime.database.rows("games/count_tagged", {"tag": SEASON_TAG}))
    for result in _season()[entered:]:
        await runtime.results.enter_one(caller, result, ResultsQuery())
    await _load_dispute(runtime, caller)
    players = [NewPlayer("demo-visitor", "Visitor"), bot_player("greedy", 1), bot_player("random", 2)]
    wanted = NewGame("immunity", [*players], options={"rounds": 1}, tags=["demo-to-play"])
    await runtime.creator.create(caller, wanted, game_id=GAME_TO_PLAY)


def _season() -> list[NewResult]:
    rng, results = random.Random(1), list[NewResult]()
    for evening in range(EVENINGS):
        drawn = rng.sample(PLAYERS, len(PLAYERS))
        day = datetime.now(UTC).date() - timedelta(weeks=EVENINGS - evening)
        for table in (drawn[:TABLE], drawn[TABLE:]):
            bots = ["random" if name in CARELESS else "greedy" for name in table]
            played = simulate_game(Simulation("domination", TABLE, bots, len(results), {"rounds": 3}), None, 0)
            scores = played.match.state.totals(TABLE)
            results.append(
                NewResult("domination", [*table], [*scores], played_at=day.isoformat(), tags=[SEASON_TAG, "made-up"])
            )
    return results


async def _load_dispute(runtime: Runtime, caller: Caller) -> None:
    draft, slip = _game_with_a_slip(caller)
    issue_tokens(caller, draft)
    await runtime.appender.append(draft.to_append())
    reason = "Made up: the scorekeeper entered a discard, but everyone saw the card kept."
    edit = Edit(slip.version, replace=msgspec.to_builtins(slip.move))
    with suppress(*EXPLAINED):  # it was corrected before an interruption
        correction = Correction(CorrectionBody([edit], reason, expected_version=slip.version))
        await runtime.commands.run(caller, DISPUTED_GAME, correction, CommandOptions(with_view=False))


def _game_with_a_slip(caller: Caller) -> tuple[Draft, Event]:
    """The first deal whose last card decides it. That card is entered as discarded; the event is the true one."""
    for seed in count():
        true = _table_game(caller)
        rng = random.Random(seed)
        while not true.match.over and (chosen := next_bot_move(true.match, ["greedy"] * 3, rng)):
            true.add(*chosen, caller.actor)
        _, *earlier, last = true.events
        if not isinstance(last.move, KeepCard):
            continue
        entered, slip = _table_game(caller), DiscardCard(card=last.move.card)
        for event in earlier:
            entered.add(event.seat, event.move, caller.actor)
        if slip in legal_moves(entered.match, last.seat):
            entered.add(last.seat, slip, caller.actor)
            if entered.match.over and not set(entered.match.state.winners) & set(true.match.state.winners):
                return entered, last
    raise AssertionError("the count has no end")


def _table_game(caller: Caller) -> Draft:
    wanted = NewGame("domination", [*PLAYERS[:3]], "table", {"rounds": 1}, tags=["made-up-dispute", "made-up"])
    return open_game(wanted, None, game_id=DISPUTED_GAME, app=ADMIN_APP, actor=caller.actor, secret=os.urandom(32))
