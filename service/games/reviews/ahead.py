"""Reviews finished games with people in them before anybody asks, one at a time, in a share of the server's time."""

import asyncio
import logging
import time

from projections.reviews import current_models
from service.games.reviews.reviews import Reviews
from service.observe.counters import Counters
from service.problems import Problem
from service.store.database import Database
from service.workers import MAX_TASK_S, MAX_WAIT_S

POLL_S = 2.0
BUSY_MOVES_PER_S = 200  # in this process
BUSY_WAIT_S = 60.0  # at most, so that a server that is always busy still gets on
FAILURE_WAIT_S = 30.0
LEASE_S = MAX_WAIT_S + MAX_TASK_S  # then another server may take the game up
MAX_ATTEMPTS = 3
_TURN = "reviews ahead of time"  # in the workers' queue it counts as one more app

log = logging.getLogger(__name__)


class ReviewsAhead:
    def __init__(self, database: Database, reviews: Reviews, counters: Counters, share: float) -> None:
        """`share` is the part of its time that this process may spend with a review under way."""
        self._database, self._reviews, self._counters, self._share = database, reviews, counters, share

    async def run(self) -> None:
        if not self._share:
            return
        models = current_models()
        rest_s, moves, since = POLL_S, self._moves(), time.monotonic()
        last_pass = since
        while True:
            await asyncio.sleep(rest_s)
            now = time.monotonic()
            busy = self._moves() - moves > BUSY_MOVES_PER_S * (now - since)
            rest_s, moves, since = POLL_S, self._moves(), now
            if busy and now - last_pass < BUSY_WAIT_S:
                continue
            last_pass = now
            try:
                for game, version, model in await self._database.rows("reviews/next", models):
                    await self._review(game, version, model)
                    rest_s = (time.monotonic() - now) * (1 / self._share - 1)
            except Problem as problem:
                log.warning("A review ahead of time was put off: %s", problem.detail)
                rest_s = FAILURE_WAIT_S
            except Exception:
                log.exception("A review ahead of time failed.")
                rest_s = FAILURE_WAIT_S

    def _moves(self) -> int:
        return sum(self._counters.moves.values())

    async def _review(self, game: str, version: int, model: str) -> None:
        due = {"game": game, "version": version, "model": model}
        for (attempts,) in await self._database.rows("reviews/claim", due | {"lease_s": LEASE_S}):
            if attempts > MAX_ATTEMPTS:
                log.error("Game %s could not be reviewed in %d attempts.", game, MAX_ATTEMPTS)
                await self._database.rows("reviews/give_up", due)
            else:
                await self._reviews.make(_TURN, game, version)
