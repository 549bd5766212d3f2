"""What a correction changed, or would change."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct

from domain.match.events import Event
from domain.match.match import replay
from domain.match.rules import Rules
from service.games.queries.chances import WinChances

V = TypeVar("V")


class CorrectionAnswer(Struct, Generic[V], omit_defaults=True):
    """`changed` lists the old versions whose moves now read differently: the replaced and the renamed."""

    version: int
    hash: str | None
    replayed: int
    changed: list[int]
    scores_before: list[int]
    scores: list[int]
    score_change: list[int]
    standing_before: list[int]  # with the round in play counted as if it ended now; higher is always better
    standing: list[int]
    view: V | None = None
    win_chances: WinChances | None = None  # in a dry run


def compare(rules: Rules[Any], history: Sequence[Event], events: Sequence[Event]) -> CorrectionAnswer[Any]:
    """The answer to the correction that made these events, less its receipt and its view."""
    before, after = replay(rules, history).state, replay(rules, [*history, *events]).state
    old, new = before.totals(rules.seats), after.totals(rules.seats)
    replays = [(event.replays, event.move) for event in events if event.replays and event.type == "move"]
    return CorrectionAnswer(
        events[-1].version,
        None,
        len(replays),
        [version for version, move in replays if move != history[version - 1].move],
        old,
        new,
        [now - then for then, now in zip(old, new, strict=True)],
        rules.standing(before),
        rules.standing(after),
    )
