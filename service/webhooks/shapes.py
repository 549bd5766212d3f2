"""What an app sends to manage its webhooks, what it is told, and what is delivered."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from service.games.feed.pages import Cursor
from service.games.feed.shapes import FeedEvent
from service.shapes import Body
from service.webhooks.batches import Failure, FailureCause

WebhookType = Literal["game.turn", "game.vote", "game.ended", "game.overdue", "game.event", "feed.rewound"]
DisabledReason = Literal["gone", "outage", "key_revoked"]
DEFAULT_TYPES: list[WebhookType] = ["game.turn", "game.vote", "game.ended", "game.overdue"]


class NewWebhook(Body):
    """Without `types` it gets `game.turn`, `game.vote`, `game.ended` and `game.overdue`.

    With a `batch` above 1, each post is a `BatchDelivery` of up to that many messages.
    """

    url: Annotated[str, Meta(max_length=2_000)]
    types: Annotated[list[WebhookType], Meta(min_length=1, max_length=20)] | None = None
    batch: Annotated[int, Meta(ge=1, le=500)] = 1


class WebhookSecret(Struct):
    """Hand `secret` to a Standard Webhooks library."""

    id: str
    secret: str


class LastFailure(Struct):
    at: datetime
    cause: FailureCause
    detail: str
    status: int | None


class Webhook(Struct):
    """It has gone through the feed up to `cursor`. `waiting` counts the events after that, up to 10,000.

    `app` is null for an admin's, which follows every app.
    """

    id: str
    app: str | None
    url: str
    types: list[WebhookType]
    batch: int
    created_at: datetime
    state: Literal["active", "failing", "disabled"]
    disabled_reason: DisabledReason | None
    cursor: str
    waiting: int
    failing_since: datetime | None
    retry_at: datetime | None
    last_failure: LastFailure | None
    last_success_at: datetime | None


class WebhookList(Struct):
    webhooks: list[Webhook]


class ReplayBody(Body):
    """Without `after` it goes on from where it stopped. With `now` it skips what is waiting."""

    after: Cursor | None = None


class WebhookRotation(Body):
    """For `overlap_s`, each delivery is signed with the old secret too."""

    overlap_s: Annotated[int, Meta(ge=0, le=30 * 86_400)] = 86_400


class WebhookTest(Struct):
    delivered: bool
    failure: Failure | None


class GameDelivery(Struct):
    """`timestamp` is the event's time, or for `game.overdue` the deadline."""

    type: Literal["game.turn", "game.vote", "game.ended", "game.overdue", "game.event"]
    timestamp: str
    data: FeedEvent


class LostCursors(Struct):
    """Any delivery with a cursor after `resume_after`, and up to `skipped_to`, was of an event that is now lost."""

    resume_after: str
    skipped_to: str


class RewoundDelivery(Struct, tag_field="type", tag="feed.rewound"):
    timestamp: datetime
    data: LostCursors


class TestDelivery(Struct, tag_field="type", tag="webhook.test"):
    timestamp: str
    data: dict[str, str]


class BatchDelivery(Struct, tag_field="type", tag="batch"):
    """`data` has the messages in order, and `ids` the id of each. Drop repeats by those, as a retry may hold more."""

    timestamp: str
    ids: list[str]
    data: list[Annotated[Any, Meta(extra_json_schema={"type": "object"})]]


Delivery = GameDelivery | RewoundDelivery | TestDelivery | BatchDelivery
DELIVERIES: dict[str, tuple[type[Delivery], str]] = {
    "game.turn": (GameDelivery, "Other seats are to act, or a pause has ended"),
    "game.vote": (GameDelivery, "A seat newly owes a vote"),
    "game.ended": (GameDelivery, "A game is finished or abandoned"),
    "game.overdue": (GameDelivery, "A deadline has passed"),
    "game.event": (GameDelivery, "Any event"),
    "feed.rewound": (RewoundDelivery, "A failover, a crash or a restore may have lost events"),
    "batch": (BatchDelivery, "Several of those, for a webhook with a `batch` above 1"),
    "webhook.test": (TestDelivery, "The test that you asked for"),
}
