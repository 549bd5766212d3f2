"""Adding, listing, testing, replaying and deleting webhooks, and rotating their secrets."""

import os
from base64 import b64encode
from uuid import uuid4

import msgspec

from domain.ids import UUID
from service import clock
from service.access.callers import Caller
from service.access.rates import RateLimiter
from service.games.feed.gaps import check_cursor
from service.games.feed.pages import NOW, Feed
from service.problems import Problem, bad_field
from service.settings import Settings
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once
from service.webhooks.addresses import AddressRefused, checked_url
from service.webhooks.sender import WebhookSender
from service.webhooks.shapes import DEFAULT_TYPES, NewWebhook, TestDelivery, Webhook, WebhookSecret, WebhookTest

MAX_WEBHOOKS = 20  # for each app
MAX_COUNTED = 10_000
SECRET_BYTES = 32
ASKS_AT_ONCE = 5  # tests and replays of one app; then one a second


class Webhooks:
    def __init__(self, database: Database, feed: Feed, sender: WebhookSender, settings: Settings) -> None:
        self._database, self._feed, self._sender, self._settings = database, feed, sender, settings
        self._asks = RateLimiter(1, ASKS_AT_ONCE)

    async def create(self, caller: Caller, wanted: NewWebhook, key: IdempotencyKey | None) -> WebhookSecret:
        app = _app_of(caller)
        try:
            checked_url(wanted.url, self._settings.listed_hosts)
        except AddressRefused as refusal:
            raise bad_field("url", str(refusal)) from None

        async def store(connection: Connection) -> str:
            webhook_id, types = str(uuid4()), list(dict.fromkeys(wanted.types or DEFAULT_TYPES))
            row = {"id": webhook_id, "app": app, "maker_digest": caller.own_digest, "url": wanted.url, "types": types}
            await rows(connection, "webhooks/lock_app", row)
            if not await rows(
                connection,
                "webhooks/add",
                row | {"secret": os.urandom(SECRET_BYTES), "batch": wanted.batch, "most": MAX_WEBHOOKS},
            ):
                raise Problem(422, "too_many_webhooks", f"An app may have {MAX_WEBHOOKS} webhooks. Delete one first.")
            return webhook_id

        issued = await self._secret(await once(self._database, key, store))
        self._sender.wake()
        return issued

    async def all(self, caller: Caller, webhook_id: str | None = None) -> list[Webhook]:
        wanted = {"app": _app_of(caller), "id": webhook_id, "most_counted": MAX_COUNTED}
        return [
            msgspec.json.decode(each, type=Webhook) for (each,) in await self._database.rows("webhooks/list", wanted)
        ]

    async def read(self, caller: Caller, webhook_id: str) -> Webhook:
        found = await self.all(caller, webhook_id) if UUID.fullmatch(webhook_id.lower()) else []
        if not found:
            raise _no_such_webhook()
        return found[0]

    async def delete(self, caller: Caller, webhook_id: str) -> None:
        await self._database.rows("webhooks/delete", {"id": (await self.read(caller, webhook_id)).id})

    async def rotate(
        self, caller: Caller, webhook_id: str, overlap_s: int, key: IdempotencyKey | None
    ) -> WebhookSecret:
        row = {"id": (await self.read(caller, webhook_id)).id, "overlap_s": overlap_s}

        async def store(connection: Connection) -> str:
            await rows(connection, "webhooks/rotate", row | {"secret": os.urandom(SECRET_BYTES)})
            return str(row["id"])

        return await self._secret(await once(self._database, key, store))

    async def test(self, caller: Caller, webhook_id: str) -> WebhookTest:
        webhook = await self._for_sending(caller, webhook_id)
        if not self._settings.send_webhooks:
            raise Problem(409, "webhooks_off", "This server sends no webhooks: TABLELOG_SEND_WEBHOOKS is false.")
        message = {f"{webhook.id}_{uuid4().hex}_test": TestDelivery(clock.now(), {"webhook_id": webhook.id})}
        outcome = await self._sender.post(webhook.url, await self._secrets(webhook.id), message)
        if outcome.delivered:
            await self._database.rows("webhooks/retry_now", {"id": webhook.id})
        return WebhookTest(bool(outcome.delivered), outcome.failure)

    async def replay(self, caller: Caller, webhook_id: str, after: str | None, key: IdempotencyKey | None) -> Webhook:
        webhook = await self._for_sending(caller, webhook_id)
        position = None if after is None else await self._feed.last_position() if after == NOW else int(after)
        if position is not None and not await check_cursor(self._database, position):
            raise bad_field("after", "it is past the end of the log, so it is another server's")

        async def store(connection: Connection) -> str:
            await rows(connection, "webhooks/replay", {"id": webhook.id, "after": position})
            return webhook.id

        await once(self._database, key, store)
        self._sender.wake()
        return await self.read(caller, webhook.id)

    async def _for_sending(self, caller: Caller, webhook_id: str) -> Webhook:
        webhook = await self.read(caller, webhook_id)
        if webhook.disabled_reason == "key_revoked":
            raise Problem(409, "webhook_ended", "The key that made this webhook was revoked. Make a new webhook.")
        if not self._asks.allows(caller.app):
            raise Problem(429, "rate_limited", "An app may send one test or replay a second. Nothing was changed.")
        self._asks.count(caller.app)
        return webhook

    async def _secrets(self, webhook_id: str) -> list[bytes]:
        for (secrets,) in await self._database.rows("webhooks/secrets", {"id": webhook_id}):
            return list(secrets)
        raise _no_such_webhook()

    async def _secret(self, webhook_id: str) -> WebhookSecret:
        return WebhookSecret(webhook_id, "whsec_" + b64encode((await self._secrets(webhook_id))[0]).decode())


def _app_of(caller: Caller) -> str | None:
    app = caller.require_key("app", to="manage webhooks")
    return None if caller.role == "admin" else app


def _no_such_webhook() -> Problem:
    return Problem(404, "webhook_not_found", "This app has no such webhook.")
