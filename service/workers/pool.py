"""A server's lanes. docs/reference/operations.md lists them for operators."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, TypeVarTuple

from projections.lake.caps import BadSql, PastCap
from projections.lake.folder import LakeUnavailable
from projections.stats.question import BadQuestion
from service.cluster import run_on_cluster
from service.settings import Settings
from service.workers.lane import Lane

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_WAIT_S = 60.0
MAX_TASK_S = 300.0
MAX_DOWNLOAD_S = 600.0
MAX_LAKE_PASS_S = 900.0  # a pass commits as it goes, so the next one takes up a longer build
MAX_TASK_MB = 2048
MAX_BOT_GAMES = 10_000  # any more wait until somebody looks at them again
_KILL_AFTER_S = 15.0  # past a query's own cap: for starting the process, and for a query that ignores its interrupt


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    def __init__(self, settings: Settings) -> None:
        self._cluster = settings.cluster
        self.tasks = Lane(
            "audits, imports and other long requests",
            settings.task_processes,
            timeout_s=MAX_TASK_S,
            memory_mb=MAX_TASK_MB,
            max_waiting=64,
            max_wait_s=MAX_WAIT_S,
        )
        self.reviews = replace(self.tasks, name="reviews", size=2, niceness=15)
        # With no more searches at once than cores, the process that is left for another app has a core to itself.
        searches = max(min(settings.task_processes, usable_cores()), 2)
        self.bots = replace(self.tasks, name="bots", size=searches, max_waiting=MAX_BOT_GAMES, max_wait_s=None)
        self.charts = Lane("charts", 1, niceness=5, timeout_s=60.0, memory_mb=MAX_TASK_MB)
        self.standings = Lane(
            "standings",
            2,
            niceness=5,
            timeout_s=settings.stats_timeout_s + _KILL_AFTER_S,
            memory_mb=MAX_TASK_MB + 2 * settings.stats_memory_mb,
            attempts=1,  # a query that has brought its process down would do so again
            raises=(PastCap, LakeUnavailable, BadQuestion, BadSql),
        )
        # Its processes hold the partial sums, so they stay for longer.
        self.statistics = replace(self.standings, name="statistics", idle_s=3600.0)
        self.sql = replace(self.standings, name="SQL queries", size=1, niceness=10)
        self.downloads = replace(self.standings, name="downloads", timeout_s=MAX_DOWNLOAD_S + _KILL_AFTER_S)
        self.lake = replace(self.standings, name="lake updates", size=1, timeout_s=MAX_LAKE_PASS_S, memory_mb=None)

    async def run(self, app: str, task: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The task's result, or the `Problem`, `Refusal` or `Malformed` that it raised. `app` is whose turn it uses."""
        return await self.tasks.run(app, task, *arguments)

    async def run_review(self, app: str, task: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The task must need nothing but its arguments, since it is handed on to the cluster if there is one."""
        if self._cluster:
            return await self.reviews.run(app, run_on_cluster, self._cluster, task, arguments)
        return await self.reviews.run(app, task, *arguments)

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in vars(self).values() if isinstance(each, Lane)))
