"""Following a game live. Events are read from the log, so only after their commit, with no gap and no repeat."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from service.app.runtime import Runtime
from service.games.queries.events import EventView, read_events
from service.problems import Problem

PAGE = 100  # all that a stream holds in memory while its reader is slow
RETRY_S = 1.0


async def follow(
    runtime: Runtime, credential: str, game_id: str, after: int, seat: int | None = None
) -> AsyncGenerator[list[EventView]]:
    """Pages of the events after that version; an empty one is a heartbeat.

    The first page comes at once, or its problem is raised. The stream ends when the server stops,
    or when the credential no longer gives access.
    """
    tower = runtime.notifier
    tower.check_room()
    started = False
    with tower.watch(game_id) as bell:
        while not tower.closed:
            bell.clear()
            try:
                async with tower.reading:
                    caller = await runtime.authenticator.identify(credential, charge=False)
                    page = await read_events(runtime, caller, game_id, after=after, limit=PAGE, seat=seat)
            except Problem as problem:
                if not started:
                    raise
                if problem.status not in (429, 503):
                    return
                yield []
                await asyncio.sleep(RETRY_S)
                continue
            if page.events or not started:
                yield page.events
                started = True
                after += len(page.events)
            while page.next is None and not await _rings(bell, runtime.settings.heartbeat_s):
                yield []
                if caller.game is None:
                    break  # a key can be revoked with no event in the game, so look again


async def _rings(bell: asyncio.Event, timeout_s: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await bell.wait()
    return bell.is_set()
