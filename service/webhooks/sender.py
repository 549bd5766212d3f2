"""Delivering, in rounds. A server leases a webhook, posts a batch, and stores how far it came."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

import msgspec
from cachetools import LRUCache
from msgspec.structs import asdict

from service import clock
from service.games.cache.notifier import Flag
from service.games.feed.pages import MAX_PAGE, Feed
from service.games.feed.shapes import position_of
from service.observe.counters import Counters
from service.problems import Problem
from service.settings import Settings
from service.store.database import Database
from service.webhooks.batches import Batch, Failure, Outcome, PostingProcess
from service.webhooks.messages import LeasedWebhook, Step, in_batches, next_steps
from service.webhooks.shapes import Delivery, DisabledReason

POLL_S = 0.2
IDLE_POLL_S = 2.0  # while there is no webhook, or no database
BATCH_S = 1.0  # so a batch that was read before an erasure is not posted for long after it
MAX_ROUNDS = 500  # at once, in one process
STOP_WAIT_S = 2.0
MAX_RETRY_S = 86_400
MAX_OUTAGE_S = 5 * 86_400

log = logging.getLogger(__name__)


def retry_s(failures: int) -> int:
    """1 s after the first failure, and then twice as long each time."""
    return min(1 << min(failures - 1, 30), MAX_RETRY_S)


def disabled_by(failure: Failure, failing_for_s: float) -> DisabledReason | None:
    return "gone" if failure.status == 410 else "outage" if failing_for_s >= MAX_OUTAGE_S else None


class WebhookSender:
    def __init__(self, database: Database, feed: Feed, counters: Counters, settings: Settings) -> None:
        self._database, self._feed, self._counters, self._settings = database, feed, counters, settings
        self._start_within_s = settings.webhook_timeout_s + BATCH_S
        self._lease_s = self._start_within_s + settings.webhook_timeout_s + 1  # no post outlasts its lease
        self._process = PostingProcess()
        self._rounds: set[asyncio.Task[None]] = set()
        self._reading = asyncio.Semaphore(2)  # webhooks that wake together leave the pool to requests
        self._page_sizes: LRUCache[str, int] = LRUCache(10_000)
        self._woken = Flag()

    def wake(self) -> None:
        self._woken.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        claiming = asyncio.create_task(self._keep_claiming())
        try:
            yield
        finally:
            claiming.cancel()
            await asyncio.wait([claiming])
            if self._rounds:
                await asyncio.wait(self._rounds, timeout=STOP_WAIT_S)
            await self._process.close()  # the rounds that are left then fail, and free their leases
            if self._rounds:
                await asyncio.wait(self._rounds, timeout=STOP_WAIT_S)
            for unfinished in self._rounds:
                unfinished.cancel()

    async def post(
        self, url: str, secrets: list[bytes], messages: Mapping[str, Delivery], began: float | None = None
    ) -> Outcome:
        settings, start_by = self._settings, (began or time.monotonic()) + self._start_within_s
        bodies = [(key, msgspec.Raw(msgspec.json.encode(message))) for key, message in messages.items()]
        batch = Batch(url, settings.listed_hosts, secrets, bodies, settings.webhook_timeout_s, start_by, BATCH_S)
        outcome = await self._process.post(batch)
        self._counters.webhook_posts["delivered"] += outcome.delivered
        if outcome.failure:
            self._counters.webhook_posts[outcome.failure.cause] += 1
        return outcome

    async def _keep_claiming(self) -> None:
        check_again_at = 0.0
        while self._settings.send_webhooks:
            self._woken.clear()
            rest_s = IDLE_POLL_S
            try:
                if time.monotonic() > check_again_at and (await self._database.rows("webhooks/any_enabled"))[0][0]:
                    check_again_at = time.monotonic() + IDLE_POLL_S
                if time.monotonic() < check_again_at:
                    await self._claim()
                    rest_s = POLL_S
            except Problem:
                pass  # the database is away
            except Exception:
                log.exception("The webhooks that are due could not be read.")
            await self._woken.wait(rest_s)

    async def _claim(self) -> None:
        lease, began = str(uuid4()), time.monotonic()
        wanted = {"lease": lease, "lease_s": self._lease_s, "limit": MAX_ROUNDS - len(self._rounds)}
        for row in await self._database.rows("webhooks/claim", wanted):
            task = asyncio.create_task(self._round(LeasedWebhook(*row), lease, began))
            self._rounds.add(task)
            task.add_done_callback(self._rounds.discard)

    async def _round(self, webhook: LeasedWebhook, lease: str, began: float) -> None:
        rest_s = 0.0
        try:
            if await self._deliver(webhook, lease, began):
                return
        except Problem:
            rest_s = POLL_S
        except Exception:
            log.exception("Webhook %s could not be delivered.", webhook.id)
            rest_s = self._lease_s
        with suppress(Problem):
            await self._database.rows("webhooks/release", {"id": webhook.id, "lease": lease, "rest_s": rest_s})

    async def _deliver(self, webhook: LeasedWebhook, lease: str, began: float) -> bool:
        """False if what it did could not be saved."""
        size = self._page_sizes.get(webhook.id, MAX_PAGE)
        async with self._reading:
            steps = await next_steps(self._database, self._feed, webhook, size)
        await self._database.confirm()
        messages = {key: message for step in steps for key, message in step.messages.items()}
        if webhook.batch > 1:
            messages = in_batches(messages, webhook.batch)
        outcome = await self.post(webhook.url, webhook.secrets, messages, began) if messages else Outcome(0)
        done = _done(steps, outcome.delivered * webhook.batch)
        # For a slow or dead receiver, little is read that it will not take.
        self._page_sizes[webhook.id] = min(MAX_PAGE, 2 * (size if len(done) == len(steps) else len(done)) + 8)
        saved = await self._save(webhook, lease, done, outcome)
        if not outcome.failure and (len(done) < len(steps) or len(steps) >= size):
            self.wake()  # more is waiting
        return saved

    async def _save(self, webhook: LeasedWebhook, lease: str, done: list[Step], outcome: Outcome) -> bool:
        failure, disabled = outcome.failure, None
        failures = (0 if outcome.delivered or not failure else webhook.failures) + bool(failure)
        if failure:
            disabled = disabled_by(failure, webhook.failing_for_s if failures > 1 else 0)
        clocks = {
            step.event.game_id: {"game": step.event.game_id, "deadline": step.event.deadline, "told": step.is_overdue}
            for step in (done if "game.overdue" in webhook.types else ())
        }
        for step in done:  # a deadline stays told through later events that leave it as it is
            if step.is_overdue and clocks[step.event.game_id]["deadline"] == step.event.deadline:
                clocks[step.event.game_id]["told"] = True
        row = {
            "id": webhook.id,
            "lease": lease,
            "replays": webhook.replays,
            "cursor": max([webhook.cursor, *(position_of(step.event) for step in done[-1:])]),
            "clocks": msgspec.json.encode(list(clocks.values())).decode(),
            "delivered": outcome.delivered > 0,
            "failures": failures,
            "failure": failure and msgspec.json.encode(asdict(failure) | {"at": clock.now()}).decode(),
            "retry_s": retry_s(failures) if failure else None,
            "disabled_reason": disabled,
        }
        saved = bool(await self._database.rows("webhooks/save", row))
        if saved and disabled:
            log.warning("Webhook %s is turned off: %s.", webhook.id, disabled)
        return saved


def _done(steps: list[Step], delivered: int) -> list[Step]:
    for number, step in enumerate(steps):
        delivered -= len(step.messages)
        if delivered < 0:
            return steps[:number]
    return steps
