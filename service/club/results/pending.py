"""Storing many results, all or none, without one long commit under the append lock, for which every move would wait.

One transaction, which takes no such lock, writes them all to `pending_results`. From its commit on they are certain to
be stored. They then go into the log a few at a time, and any server finishes what a stopped one has left.
"""

import asyncio
import logging
from collections.abc import Sequence

from service.problems import Problem
from service.store.appends import Append, payload
from service.store.database import Connection, Database, rows

RESULTS_PER_COMMIT = 10
POLL_S = 20.0

log = logging.getLogger(__name__)


async def add_pending(connection: Connection, app: str, appends: Sequence[Append]) -> None:
    for start in range(0, len(appends), RESULTS_PER_COMMIT):
        commands, bulks = payload(appends[start : start + RESULTS_PER_COMMIT])
        await rows(connection, "results/add_pending", {"app": app, "commands": commands, "bulks": bulks})


async def store_pending(database: Database, app: str) -> None:
    """Returns once none of the app's is left. Several may call it at once, and the order stays."""
    while await database.rows("results/store_pending", {"app": app}):
        pass


async def keep_storing_pending(database: Database) -> None:
    while True:
        try:
            for (app,) in await database.rows("results/pending_apps"):
                await store_pending(database, app)
        except Problem as problem:
            log.debug("Pending results were put off: %s", problem.detail)
        except Exception:
            log.exception("Pending results could not be stored.")
        await asyncio.sleep(POLL_S)
