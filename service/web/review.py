"""A finished game's review, as the console's pages show it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from cachetools import LRUCache
from msgspec import Struct

from domain.match.events import Event, codec_for
from domain.match.moves import Move
from domain.match.review.report import MISTAKES, Review, ReviewedSeat, ReviewOf, TurningPoint, turning_points
from domain.match.rules import Rules
from domain.match.winning import WinRule
from service.games.reviews.reviews import stored_review
from service.web.score_chart import HEIGHT, WIDTH
from service.web.session import GameSession

MAX_CACHED = 64


class Mistake(Struct):
    version: int
    seat: int
    judgement: str
    loss: float
    line: list[bytes]  # as JSON
    repeats: list[int]  # the versions at which the same move was missed too

    def better_line(self, rules: Rules[Any]) -> tuple[Move, ...]:
        return tuple(msgspec.json.decode(move, type=codec_for(type(rules)).move_type) for move in self.line)


class ShownReview(Struct):
    start: list[float]
    chances: list[tuple[float, ...]]  # after each version
    lines: list[str]  # each seat's path in the chart
    seats: list[ReviewedSeat]
    notes: list[str]
    turning_points: dict[int, TurningPoint]  # by version
    not_moves: set[int]  # those of them that were a resignation, an adjustment or the like
    mistakes: dict[int, Mistake]  # by version, the worst first
    luck_known: bool
    decided_at: int | None  # from this version on, a lone winner or side stayed the favourite

    def x(self, version: int) -> float:
        return round(WIDTH * (version - 1) / max(len(self.chances) - 1, 1), 1)

    def y(self, chance: float) -> float:
        return round(HEIGHT * (1 - chance), 1)

    def at(self, version: int) -> tuple[float, ...]:
        return self.chances[min(version, len(self.chances)) - 1]

    def trace(self, seat: int) -> str:
        points = {self.x(version): self.y(each[seat]) for version, each in enumerate(self.chances, 1)}
        return "M" + "L".join(f"{x} {y}" for x, y in points.items())


# Stepping through a game asks for the same review at every step.
_cache: LRUCache[tuple[str, int], ShownReview] = LRUCache(MAX_CACHED)


async def ready_review(session: GameSession, body: bytes | None = None) -> ShownReview | None:
    """None while the game is in play, and until its review has been made. `body` is the review, if it is at hand."""
    key = session.id, session.latest
    if (
        session.over
        and key not in _cache
        and (body := body or await stored_review(session.database, session.history()))
    ):
        shown = await session.games.histories.run(session.history(), _shown, body)
        if len(shown.chances) != session.latest:  # the game has changed since this request began
            return None
        _cache[key] = shown
    return _cache.get(key)


def _shown(rules: Rules[Any], events: Sequence[Event], body: bytes) -> ShownReview:
    review = msgspec.json.decode(body, type=ReviewOf[Any])
    repeats = defaultdict(list)
    for each in review.events:
        repeats[each.counted_at].append(each.version)
    encode = msgspec.json.encode
    mistakes = [
        Mistake(each.version, each.seat, each.judgement, each.loss, [*map(encode, each.line)], repeats[each.version])
        for each in review.events
        if each.seat is not None and each.judgement is not None and each.judgement in MISTAKES
    ]
    turns = {point.version: point for point in turning_points(review)}
    shown = ShownReview(
        review.start,
        [tuple(each.win_chance) for each in review.events],
        [],
        review.seats,
        review.notes,
        turns,
        {event.version for event in events[1:] if event.version in turns and event.type != "move"},
        {each.version: each for each in sorted(mistakes, key=lambda each: -each.loss)},
        all(each.luck_known for each in review.events),
        _decided_at(review, rules.win_rule),
    )
    shown.lines = [shown.trace(seat) for seat in range(rules.seats)]
    return shown


def _decided_at(review: Review, rule: WinRule) -> int | None:
    seats = [side[0] for side in rule.sides]
    winners = [seat for seat in seats if review.events[-1].win_chance[seat] == 1]
    if len(winners) != 1:
        return None
    [winner] = winners
    for event in reversed(review.events):
        if any(event.win_chance[seat] >= event.win_chance[winner] for seat in seats if seat != winner):
            return event.version + 1
    return 1
