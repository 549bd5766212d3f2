"""A game's review for a caller: the stored one, or else one that is made now."""

import asyncio
import contextvars
from contextlib import suppress
from typing import NamedTuple

from projections.reviews import make_review, stored_model
from service.access.callers import Caller
from service.games.cache.games import GameCache, history_of
from service.games.cache.history import History, damaged
from service.games.queries.chances import log_look_at_chances
from service.problems import Problem
from service.store.database import Database
from service.workers import WorkerPool

WAIT_S = 2.0  # a review that takes no longer is answered at once
LINGER_S = 30.0  # what could not be stored waits this long for its caller to ask again


class Outcome(NamedTuple):
    body: bytes
    stored: bool


class _Job:
    def __init__(self, version: int, task: asyncio.Task[Outcome]) -> None:
        self.version, self.task = version, task
        self.answered = False


async def stored_review(database: Database, history: History) -> bytes | None:
    """As JSON. Only a game that is over has one."""
    wanted = {"game": history.game_id, "version": history.version, "model": stored_model(history.rules.name)}
    found = await database.rows("reviews/find", wanted)
    return found[0][0] if found else None


class Reviews:
    """All who ask for a game share one job."""

    def __init__(self, database: Database, games: GameCache, workers: WorkerPool) -> None:
        self._database, self._games, self._workers = database, games, workers
        self._jobs: dict[str, _Job] = {}
        self._tasks: set[asyncio.Task[Outcome]] = set()

    async def read(self, caller: Caller, game_id: str, wait_s: float = WAIT_S) -> bytes | None:
        """As JSON, or None while it is being worked out."""
        async with self._games.fresh(caller, game_id) as game:
            match, history = game.match, history_of(game)
            if not match.over:
                caller.require_referee("see a review while the game is in play")
                await log_look_at_chances(self._database, caller, match)
            over, last_undo = match.over, max(match.proceedings.void.values(), default=0)
        if over and (body := await stored_review(self._database, history)):
            return body
        job = self._jobs.get(game_id)
        # Play can outrun a review. So one that was begun a few moves ago will do, until it has been handed over.
        outrun = job is not None and not over and not job.answered and last_undo <= job.version
        if job is None or (job.version != history.version and not outrun):
            job = self._start(history.app, game_id, history.version)
        await asyncio.wait([job.task], timeout=wait_s)
        if not job.task.done():
            return None
        job.answered = True
        if job.task.exception():
            self._forget(game_id, job)
        return job.task.result().body

    async def make(self, turn: str, game_id: str, version: int) -> None:
        """Make and store it. `turn` is whose turn at the workers it uses."""
        job = self._jobs.get(game_id)
        if job is None or job.version != version:
            job = self._start(turn, game_id, version)
        await asyncio.shield(job.task)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, turn: str, game_id: str, version: int) -> _Job:
        task = asyncio.create_task(self._make(turn, game_id, version), context=contextvars.Context())
        job = self._jobs[game_id] = _Job(version, task)
        self._tasks.add(task)
        task.add_done_callback(lambda _: self._finish(game_id, job))
        return job

    async def _make(self, turn: str, game_id: str, version: int) -> Outcome:
        found = await self._database.rows("reviews/source", {"game": game_id, "version": version})
        made = await self._workers.run_review(turn, make_review, *found[0]) if found else None
        if made is None:
            raise damaged()
        stored = False
        with suppress(Problem):  # a database that takes no writes still gives reviews
            stored = bool(await self._database.rows("reviews/store", {"game": game_id, **made._asdict()}))
        return Outcome(made.body, stored)

    def _finish(self, game_id: str, job: _Job) -> None:
        task = job.task
        self._tasks.discard(task)
        if task.cancelled() or (not task.exception() and task.result().stored):
            self._forget(game_id, job)
        else:
            asyncio.get_running_loop().call_later(LINGER_S, self._forget, game_id, job)

    def _forget(self, game_id: str, job: _Job) -> None:
        if self._jobs.get(game_id) is job:
            del self._jobs[game_id]
