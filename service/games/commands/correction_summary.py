"""What a correction changed, or would change."""

from typing import Generic, TypeVar

from msgspec import Struct

from domain.match.match import replay
from domain.match.views import View
from service.games.cache.games import GameCache
from service.games.commands.handler import CommandResult
from service.problems import after_commit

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
    standing_before: list[int]  # with the round in play counted as if it ended now
    standing: list[int]
    view: V | None = None


async def summarise_correction(games: GameCache, result: CommandResult, receipt: str | None) -> CorrectionAnswer[View]:
    rules, events = result.game.match.rules, result.events
    with after_commit():
        history = await games.history(result.game.id, rules, events[0].version - 1)
    before, after = replay(rules, history).state, replay(rules, [*history, *events]).state
    old, new = before.totals(rules.seats), after.totals(rules.seats)
    replays = [(event.replays, event.move) for event in events if event.replays and event.type == "move"]
    return CorrectionAnswer(
        events[-1].version,
        receipt,
        len(replays),
        [version for version, move in replays if move != history[version - 1].move],
        old,
        new,
        [now - then for then, now in zip(old, new, strict=True)],
        rules.standing(before),
        rules.standing(after),
        result.view,
    )
