"""The server plays the seats that were given to bots.

Nothing about it is stored: whichever process next sees a game takes up its bots, and each sweeps for games that a
stopped server left waiting. Several may play a game at once, as each move names the version that it was
chosen for, and all of them choose alike.
"""

import asyncio
import contextlib
import hmac
import logging
import random
from collections.abc import AsyncIterator
from typing import NamedTuple

from domain.match import commands
from domain.match.bots import needs_search, next_bot_move
from domain.match.decide import needs_history
from domain.match.match import Match
from domain.match.moves import Command, Move
from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler, CommandOptions
from service.games.commands.runner import CommandRunner
from service.games.game import Game
from service.problems import Problem, ignoring
from service.store.database import Database
from service.workers.pool import MAX_BOT_GAMES, WorkerPool

log = logging.getLogger(__name__)

MAX_AT_ONCE = 2  # so that bots leave the database's connections and the processor to people
MAX_FAILURES = 30
RETRY_S = 1.0
SWEEP_S = 15.0


class BotTurn(CommandHandler):
    def __init__(self, match: Match, app: str, seat: int, command: Command) -> None:
        self.seat, self.command, self.version = seat, command, match.version
        self.needs_history = needs_history(command)
        # The referee may have more to mend. Players who agreed to an undo expect play to go on.
        proceedings = match.proceedings
        self.follows_undo = self.version != proceedings.last_agreed and self.version in proceedings.void.values()
        self.caller = Caller("seat", f"bot:{match.rules.setup.bots[seat]}", app=app, seat=seat)

    @property
    def expected_version(self) -> int:
        return self.version

    def authorize(self, caller: Caller, game: Game) -> int:
        return self.seat

    def write(self, caller: Caller, draft: Draft) -> None:
        draft.add(self.seat, self.command, caller.actor)


class Search(NamedTuple):
    """A move that takes too long to choose on the event loop."""

    match: Match  # a copy, so that the game need not be held meanwhile
    app: str
    key: bytes


def next_turn(game: Game) -> BotTurn | Search | None:
    match = game.match
    bots, proposals = match.rules.setup.bots, match.proceedings.proposals
    for number, proposal in proposals.items():
        for seat in proposal.waiting:
            if bots[seat]:
                return BotTurn(match, game.app, seat, commands.Vote(number, True))
    # A move could make the proposal lapse before the people at the table have voted.
    if match.status != "playing" or any(each.seat is not None for each in proposals.values()):
        return None
    key = hmac.digest(game.secret, b"bots|%d" % match.version, "sha256")
    if needs_search(match, bots):
        return Search(match.copy(), game.app, key)
    chosen = _choose(match, key)
    return BotTurn(match, game.app, *chosen) if chosen else None


def _choose(match: Match, key: bytes) -> tuple[int, Move] | None:
    return next_bot_move(match, match.rules.setup.bots, random.Random(key))


class Bots:
    def __init__(
        self,
        database: Database,
        games: GameCache,
        runner: CommandRunner,
        workers: WorkerPool,
        *,
        pace_s: float,
        undo_wait_s: float,
    ) -> None:
        self._database, self._games, self._runner, self._workers = database, games, runner, workers
        self._pace_s, self._undo_wait_s = pace_s, undo_wait_s
        self._woken: dict[str, asyncio.Event] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._working = asyncio.Semaphore(MAX_AT_ONCE)
        self._stopping = False

    @contextlib.asynccontextmanager
    async def playing(self) -> AsyncIterator[None]:
        self._games.wake_bots = self.wake
        sweeping = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            self._stopping = True
            sweeping.cancel()
            await asyncio.wait([sweeping])
            for woken in self._woken.values():
                woken.set()
            await self._workers.bots.close()
            await asyncio.gather(*self._tasks)

    async def _sweep(self) -> None:
        """First every game that waits for a bot, and from then on those that have stood still for a whole period."""
        after, until = 0, None
        while True:
            try:
                [(latest,)] = await self._database.rows("bots/last_position")
                until = latest if until is None else until
                for (game_id,) in await self._database.rows("bots/waiting", {"after": after, "until": until}):
                    while len(self._woken) >= MAX_BOT_GAMES // 2 and self._tasks:  # leave room for people's games
                        await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
                    self.wake(game_id)
                after, until = until, latest
            except Problem as problem:
                log.warning("Could not look for games that wait for a bot: %s", problem.detail)
            await asyncio.sleep(SWEEP_S)

    def wake(self, game_id: str) -> None:
        """The bots take their turns once the caller has released the game."""
        if woken := self._woken.get(game_id):
            woken.set()
        elif len(self._woken) < MAX_BOT_GAMES and not self._stopping:
            woken = self._woken[game_id] = asyncio.Event()
            task = asyncio.create_task(self._play_with_retries(game_id, woken))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _play_with_retries(self, game_id: str, woken: asyncio.Event) -> None:
        try:
            for _ in range(MAX_FAILURES):
                with ignoring(Problem, 429, 503):
                    return await self._play(game_id, woken)
                if self._stopping:
                    return
                await asyncio.sleep(RETRY_S)
        except Exception:
            log.exception("The bots of game %s stopped", game_id)
        finally:
            del self._woken[game_id]

    async def _play(self, game_id: str, woken: asyncio.Event) -> None:
        """Play until the game waits for a person. The limit on a game's events bounds the loop."""
        now = asyncio.get_running_loop().time
        seen, due = 0, 0.0
        while not self._stopping:
            async with self._working, self._games.slot(game_id) as slot:
                woken.clear()
                turn = None if self._stopping else next_turn(await self._games.refresh(slot))
            began = now()  # a search is part of the wait, and does not add to it
            if isinstance(turn, Search):
                turn = await self._search(turn)
            if turn is None:
                return
            if turn.version != seen:
                wait_s = self._undo_wait_s if turn.follows_undo else self._pace_s
                seen, due = turn.version, began + wait_s
            if due > now():
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout_at(due):
                        await woken.wait()
                        continue
            try:
                async with self._working:
                    await self._runner.run(turn.caller, game_id, turn, CommandOptions(with_view=False))
            except Problem as problem:
                if problem.code != "version_conflict":
                    raise

    async def _search(self, search: Search) -> BotTurn | None:
        chosen = await self._workers.bots.run(search.app, _choose, search.match, search.key)
        return BotTurn(search.match, search.app, *chosen) if chosen else None
