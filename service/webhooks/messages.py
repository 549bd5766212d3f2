"""What a webhook has to deliver next, read from the feed."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Literal

from msgspec import Struct

from service import clock
from service.games.feed.pages import Audience, Feed
from service.games.feed.shapes import FeedEvent, position_of
from service.store.database import Database
from service.webhooks.shapes import BatchDelivery, Delivery, GameDelivery, LostCursors, RewoundDelivery

_OVER = ("finished", "abandoned")
_NEED_PREVIOUS = {"game.turn", "game.vote", "game.ended"}


class LeasedWebhook(Struct):
    id: str
    app: str | None
    url: str
    types: list[str]
    batch: int
    cursor: int
    replays: int
    failures: int
    failing_for_s: float
    secrets: list[bytes]


class Step(Struct):
    """An event, or a passed deadline, with its messages by their ids. It is done once all of those are delivered."""

    event: FeedEvent
    messages: dict[str, Delivery]
    is_overdue: bool = False


def types_of(
    event: FeedEvent, previous: FeedEvent | None
) -> Iterator[Literal["game.event", "game.turn", "game.vote", "game.ended"]]:
    yield "game.event"
    if event.live and event.status == "playing" and event.to_act:
        goes_on = previous and previous.status == "playing" and previous.to_act == event.to_act
        if not goes_on:
            yield "game.turn"
    if event.live and set(event.to_vote).difference(previous.to_vote if previous else ()):
        yield "game.vote"
    if event.status in _OVER and previous and previous.status not in _OVER:
        yield "game.ended"


async def next_steps(database: Database, feed: Feed, webhook: LeasedWebhook, limit: int) -> list[Step]:
    steps = await _overdue(database, feed, webhook, limit) if "game.overdue" in webhook.types else []
    events = (await feed.page(Audience(webhook.app), str(webhook.cursor), limit)).events
    latest = await _previous(database, feed, events) if _NEED_PREVIOUS.intersection(webhook.types) else {}
    gaps = await database.rows("webhooks/gaps", {"cursor": webhook.cursor}) if "feed.rewound" in webhook.types else []
    for event in events:
        step = Step(event, {})
        while gaps and gaps[0][1] < position_of(event):
            kept, skipped_to, at = gaps.pop(0)
            lost = LostCursors(str(kept), str(skipped_to))
            step.messages[f"{webhook.id}_{skipped_to}_rewound"] = RewoundDelivery(at, lost)
        for kind in types_of(event, latest.get(event.game_id)):
            if kind in webhook.types:
                step.messages[f"{webhook.id}_{event.cursor}_{kind[5:]}"] = GameDelivery(kind, event.at, event)
        latest[event.game_id] = event
        steps.append(step)
    return steps


def in_batches(messages: dict[str, Delivery], size: int) -> dict[str, Delivery]:
    batches: dict[str, Delivery] = {}
    every_id = list(messages)
    for start in range(0, len(every_id), size):
        ids = every_id[start : start + size]
        batch_id = blake2b(" ".join(ids).encode(), digest_size=16).hexdigest()
        batches[f"{batch_id}_batch"] = BatchDelivery(clock.now(), ids, [messages[each] for each in ids])
    return batches


async def _overdue(database: Database, feed: Feed, webhook: LeasedWebhook, limit: int) -> list[Step]:
    wanted = {"id": webhook.id, "cursor": webhook.cursor, "limit": limit}
    is_overdue: dict[int, bool | None] = dict(await database.rows("webhooks/overdue", wanted))
    steps = []
    for event in await feed.events(list(is_overdue)):
        steps.append(Step(event, {}, bool(is_overdue[position_of(event)])))
        if steps[-1].is_overdue and event.deadline:
            # The id is the deadline's, as a proposal may become the last event between two tries.
            message_id = f"{webhook.id}_{event.game_id}_{''.join(filter(str.isdigit, event.deadline))}_overdue"
            steps[-1].messages[message_id] = GameDelivery("game.overdue", event.deadline, event)
    return steps


async def _previous(database: Database, feed: Feed, events: list[FeedEvent]) -> dict[str, FeedEvent]:
    first = {event.game_id: event.version for event in reversed(events)}
    found = await database.rows("webhooks/previous", {"games": list(first), "versions": list(first.values())})
    return {event.game_id: event for event in await feed.events([position for (position,) in found])}
