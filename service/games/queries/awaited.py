"""`status`, `to_act` and `progress` for events that were stored without them, by an earlier release."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from domain.match.awaited import Awaited, Progress, awaited_after_each, not_live
from domain.match.events import Event
from domain.match.rules import Rules
from service.games.cache.history import DAMAGE, Histories, History, damaged
from service.problems import Problem
from service.store.database import Database

read_progress = msgspec.json.Decoder(Progress).decode


async def earlier_awaited(
    database: Database, histories: Histories, history: History, versions: Sequence[int]
) -> dict[int, Awaited]:
    """The first call replays the whole history, and keeps what it finds for later calls."""
    if not versions:
        return {}
    kept = await database.rows("feed/earlier_awaited", {"game": history.game_id, "versions": list(versions)})
    if len(kept) == len(versions):
        return {version: (status, seats, read_progress(progress)) for version, status, seats, progress in kept}
    [(imported_to,)] = await database.rows("feed/imported_to", {"game": history.game_id})
    wanted, every = await histories.run(history, _work_out, versions, imported_to, extra_work=history.version)
    with suppress(Problem):  # a database that takes no writes can still be read
        await database.rows("feed/add_earlier_awaited", {"game": history.game_id, "awaited": every})
    return wanted


def _work_out(
    rules: Rules[Any], events: Sequence[Event], versions: Sequence[int], imported_to: int
) -> tuple[dict[int, Awaited], str]:
    try:
        every = awaited_after_each(rules, events)
    except DAMAGE as error:
        raise damaged() from error
    every[:imported_to] = map(not_live, every[:imported_to])
    return {version: every[version - 1] for version in versions}, msgspec.json.encode(every).decode()
