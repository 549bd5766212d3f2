"""Weighs the games that `card-impact?adjust=luck` has queued, one at a time, in the reviews' lane."""

import asyncio
import logging
from contextlib import suppress

from domain.registry import GAMES
from projections.weighing import weigh_stored_game, weighing_model
from service.problems import Problem
from service.store.database import Database
from service.workers import MAX_TASK_S, MAX_WAIT_S, WorkerPool

POLL_S = 5.0  # for what another server queued and left
FAILURE_WAIT_S = 30.0
LEASE_S = MAX_WAIT_S + MAX_TASK_S  # then another server may take the game up
MAX_ATTEMPTS = 3
_TURN = "weighings"  # in the workers' queue it counts as one more app

log = logging.getLogger(__name__)


class Weigher:
    def __init__(self, database: Database, workers: WorkerPool) -> None:
        self._database, self._workers = database, workers
        self.asked = asyncio.Event()

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.asked.wait(), POLL_S)
            self.asked.clear()
            try:
                while await self._weigh_next():
                    pass
            except Problem as problem:
                log.warning("Weighing games was put off: %s", problem.detail)
                await asyncio.sleep(FAILURE_WAIT_S)
            except Exception:
                log.exception("Weighing a game failed.")
                await asyncio.sleep(FAILURE_WAIT_S)

    async def _weigh_next(self) -> bool:
        models = {"models": list(map(weighing_model, GAMES))}
        if not await self._database.rows("weighings/any_due", models):  # a read, so an idle replica logs nothing
            return False
        claimed = await self._database.rows("weighings/claim", models | {"lease_s": LEASE_S})
        for game, version, model, attempts in claimed:
            wanted, offsets = {"game": game, "version": version}, None
            if attempts <= MAX_ATTEMPTS:
                for bodies, card_set, *_ in await self._database.rows("reviews/source", wanted):
                    offsets = await self._workers.run_review(_TURN, weigh_stored_game, bodies, card_set)
            if offsets is None:
                log.error("Game %s could not be weighed.", game)
            await self._database.rows("weighings/store", wanted | {"model": model, "offsets": offsets})
        return bool(claimed)
