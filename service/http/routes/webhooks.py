"""Webhooks."""

from litestar import Response, Router, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from service.http.guards import API_GUARDS, key_with_role
from service.http.requests import StrictRequest
from service.webhooks.shapes import (
    NewWebhook,
    ReplayBody,
    Webhook,
    WebhookList,
    WebhookRotation,
    WebhookSecret,
    WebhookTest,
)
from service.webhooks.webhooks import Webhooks


@post("/")
async def create_webhook(
    request: StrictRequest, data: JSONBody[NewWebhook], webhooks: NamedDependency[Webhooks]
) -> Response[WebhookSecret]:
    """Add a webhook

    It is told of what happens from now on, in order and at least once, by the Standard Webhooks specification.
    `url` must be https and public, unless the operator lists its host. It ends if this key is revoked.
    """
    issued = await webhooks.create(request.user, data, request.idempotency_key(data))
    return Response(issued, headers={"location": f"/v1/webhooks/{issued.id}"})


@get("/")
async def list_webhooks(request: StrictRequest, webhooks: NamedDependency[Webhooks]) -> WebhookList:
    """List webhooks, each with its state and last failure"""
    return WebhookList(await webhooks.all(request.user))


@get("/{webhook:str}")
async def get_webhook(request: StrictRequest, webhook: FromPath[str], webhooks: NamedDependency[Webhooks]) -> Webhook:
    """Read a webhook's state and last failure"""
    return await webhooks.read(request.user, webhook)


@delete("/{webhook:str}")
async def delete_webhook(request: StrictRequest, webhook: FromPath[str], webhooks: NamedDependency[Webhooks]) -> None:
    """Delete a webhook"""
    await webhooks.delete(request.user, webhook)


@post("/{webhook:str}/test", status_code=200)
async def send_test_delivery(
    request: StrictRequest, webhook: FromPath[str], webhooks: NamedDependency[Webhooks]
) -> WebhookTest:
    """Send a test

    It posts one `webhook.test` now, and says how that went. If it arrives, a failing webhook is tried again at once.
    """
    return await webhooks.test(request.user, webhook)


@post("/{webhook:str}/replay", status_code=200, opt={"expires": True})
async def replay_webhook(
    request: StrictRequest, webhook: FromPath[str], data: JSONBody[ReplayBody], webhooks: NamedDependency[Webhooks]
) -> Webhook:
    """Deliver from a cursor, and turn the webhook on

    What is delivered again has the `webhook-id` that it had before.
    """
    return await webhooks.replay(request.user, webhook, data.after, request.idempotency_key(data))


@post("/{webhook:str}/secret", status_code=200)
async def rotate_webhook_secret(
    request: StrictRequest, webhook: FromPath[str], data: JSONBody[WebhookRotation], webhooks: NamedDependency[Webhooks]
) -> WebhookSecret:
    """Rotate a webhook's secret"""
    return await webhooks.rotate(request.user, webhook, data.overlap_s, request.idempotency_key(data))


ROUTER = Router(
    "/v1/webhooks",
    route_handlers=[
        create_webhook,
        list_webhooks,
        get_webhook,
        delete_webhook,
        send_test_delivery,
        replay_webhook,
        rotate_webhook_secret,
    ],
    guards=[*API_GUARDS, key_with_role("app", to="manage webhooks")],
    tags=["Apps"],
)
