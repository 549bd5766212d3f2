"""The server plays the seats that were given to bots.

Nothing about it is stored: whichever process next sees a game takes up its bots. Several may do so at once,
as each move names the version that it was chosen for, and all of them choose alike.
"""

import asyncio
import contextlib
import hmac
import logging
import random
from collections.abc import AsyncIterator

from domain.match import commands
from domain.match.bots import next_bot_move
from domain.match.decide import needs_history
from domain.match.moves import Command
from service.access.callers import Caller
from service.app.runtime import Runtime
from service.games.commands.draft import Draft
from service.games.commands.runner import CommandHandler, CommandOptions, run
from service.games.game import Game
from service.problems import Problem

log = logging.getLogger(__name__)

MAX_GAMES = 10_000  # any more wait until somebody looks at them again
MAX_AT_ONCE = 2  # so that bots leave the pool and the processor to people
MAX_FAILURES = 30
RETRY_S = 1.0


class BotTurn(CommandHandler):
    def __init__(self, game: Game, seat: int, order: Command) -> None:
        self.seat, self.order, self.version = seat, order, game.match.version
        self.needs_history = needs_history(order)
        self.follows_undo = self.version in game.match.proceedings.void.values()
        self.caller = Caller("seat", f"bot:{game.match.rules.setup.bots[seat]}", app=game.app, seat=seat)

    @property
    def expected_version(self) -> int:
        return self.version

    def authorize(self, caller: Caller, game: Game) -> int:
        return self.seat

    def write(self, caller: Caller, draft: Draft) -> None:
        draft.add(self.seat, self.order, caller.actor)


def next_turn(game: Game) -> BotTurn | None:
    match = game.match
    bots, proposals = match.rules.setup.bots, match.proceedings.proposals
    for number, proposal in proposals.items():
        for seat in proposal.waiting:
            if bots[seat]:
                return BotTurn(game, seat, commands.Vote(number, True))
    # A move could make the proposal lapse before the people at the table have voted.
    if match.status != "playing" or any(each.seat is not None for each in proposals.values()):
        return None
    luck = random.Random(hmac.digest(game.secret, b"bots|%d" % match.version, "sha256"))
    chosen = next_bot_move(match, bots, luck)
    return BotTurn(game, *chosen) if chosen else None


class Bots:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._bells: dict[str, asyncio.Event] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._working = asyncio.Semaphore(MAX_AT_ONCE)
        self._stopping = False

    @contextlib.asynccontextmanager
    async def playing(self) -> AsyncIterator[None]:
        self._runtime.wake_bots = self.wake
        try:
            yield
        finally:
            self._stopping = True
            for bell in self._bells.values():
                bell.set()
            await asyncio.gather(*self._tasks)

    def wake(self, game_id: str) -> None:
        """The bots look once the caller has let go of the game's slot."""
        if bell := self._bells.get(game_id):
            bell.set()
        elif len(self._bells) < MAX_GAMES and not self._stopping:
            bell = self._bells[game_id] = asyncio.Event()
            task = asyncio.create_task(self._attend(game_id, bell))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _attend(self, game_id: str, bell: asyncio.Event) -> None:
        try:
            for _ in range(MAX_FAILURES):
                try:
                    return await self._play(game_id, bell)
                except Problem as problem:
                    if problem.status not in (429, 503):
                        raise
                if self._stopping:
                    return
                await asyncio.sleep(RETRY_S)
        except Exception:
            log.exception("The bots of game %s stopped", game_id)
        finally:
            del self._bells[game_id]

    async def _play(self, game_id: str, bell: asyncio.Event) -> None:
        """Until the game waits for a person. A game's cap on events bounds it."""
        runtime, now = self._runtime, asyncio.get_running_loop().time
        seen, due = 0, 0.0
        while not self._stopping:
            async with self._working, runtime.games.slot(game_id) as slot:
                bell.clear()
                turn = None if self._stopping else next_turn(await runtime.games.refresh(slot))
            if turn is None:
                return
            if turn.version != seen:
                wait_s = runtime.settings.bot_undo_wait_s if turn.follows_undo else runtime.settings.bot_pace_s
                seen, due = turn.version, now() + wait_s
            if due > now():
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout_at(due):
                        await bell.wait()
                        continue
            try:
                async with self._working:
                    await run(runtime, turn.caller, game_id, turn, CommandOptions(with_view=False))
            except Problem as problem:
                if problem.code != "version_conflict":
                    raise
