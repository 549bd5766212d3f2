"""Statistics and downloads for a caller, each under its caps."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from projections.lake.caps import BadSql, Caps, PastCap
from projections.lake.folder import Folder, LakeUnavailable, Shared
from projections.lake.storage import cache_of
from projections.lake.sum_files import SumFiles
from projections.standings import League, Standings
from projections.stats.question import BadQuestion, NoSuchStatistic, Question, Selection, read_question
from projections.weighing import weighing_model
from service.access.callers import Caller
from service.analytics import jobs
from service.analytics.follower import Follower
from service.analytics.standings_queue import StandingsQueue
from service.analytics.weigher import Weigher
from service.problems import Problem, bad_field
from service.settings import Settings
from service.store.database import Database
from service.workers.fair_queue import FairQueue
from service.workers.lane import Lane, TaskStopped
from service.workers.pool import MAX_DOWNLOAD_S, WorkerPool

T = TypeVar("T")

MAX_DOWNLOADS = 8  # for one app. There is room for one more, of another app.
MAX_SQL_BYTES = 64 * 1024
CATCH_UP_WAIT_S = 30.0
DOWNLOAD_CAPS = Caps(timeout_s=MAX_DOWNLOAD_S, memory_mb=256, threads=1)
_CHUNK_BYTES = 256 * 1024


def lake_folder(settings: Settings) -> Folder:
    url = settings.lake_url.rstrip("/")
    shared = Shared(url, settings.database_url, settings.lake_cache_mb) if url else None
    return Folder(settings.data_path / "lake", shared)


def visible_app(caller: Caller) -> str | None:
    """The one app whose games the caller may count, or None for all."""
    app = caller.require_key("analyst", "app", "referee", to="read statistics")
    return None if caller.role in ("admin", "analyst") else app


def sees_private_games(caller: Caller) -> bool:
    """Among the games of `visible_app`. An app's are its own, so only an analyst has any hidden."""
    return caller.role != "analyst"


def may_ask_in_sql(caller: Caller) -> bool:
    return caller.role in ("admin", "analyst")


def require_sql_role(caller: Caller) -> None:
    caller.require_key("analyst", to="ask in SQL")


def question_of(
    caller: Caller, game: str, name: str, parameters: Iterable[tuple[str, str]], default_format: str = "json"
) -> Question:
    try:
        question = read_question(game, name, parameters, app=visible_app(caller), default_format=default_format)
        return replace(question, with_private=sees_private_games(caller))
    except NoSuchStatistic as error:
        raise Problem(404, "statistic_not_found", str(error)) from None
    except BadQuestion as error:
        raise bad_field(error.parameter, error.cause) from None


def _past_cap(past: PastCap) -> Problem:
    return Problem(503 if past.code == "query_timeout" else 422, past.code, past.detail)


class Download:
    """`size` and `as_of` are known once the first chunk has come."""

    size: int
    as_of: datetime
    chunks: AsyncGenerator[bytes]


class Analytics:
    def __init__(self, settings: Settings, database: Database, workers: WorkerPool) -> None:
        self._url, self._folder = settings.database_url, lake_folder(settings)
        self._caps = Caps(settings.stats_timeout_s, settings.stats_memory_mb, settings.stats_threads)
        self._database, self._cluster, self._interval_s = database, settings.cluster, settings.lake_interval_s
        self._workers = workers
        self._downloads = FairQueue("downloads", MAX_DOWNLOADS + 1, max_waiting=0)
        self.standings = StandingsQueue(database, workers.standings.max_waiting, self._standings)
        self._weigher = Weigher(database, workers)
        self.follower = Follower(database, workers.lake, self._folder, settings.lake_interval_s)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(self.follower.run()), asyncio.create_task(self._weigher.run())]
        if self._folder.shared:
            tasks.append(asyncio.create_task(self._drop_stale_copies()))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task

    async def purged(self) -> bool:
        """For an erasure: wait until superseded rows have left this server's files. False if that takes too long."""
        self.standings.forget()
        return await self.follower.purged(CATCH_UP_WAIT_S) and await self._drop_stale_sums()

    async def _drop_stale_copies(self) -> None:
        """Another server may have rewritten the lake in S3, for an erasure. This needs only the database."""
        seen = None
        while True:
            with suppress(Problem, OSError):
                found = await self._database.rows("lake/shared_files", {"url": self._folder.url})
                state, names = found[0] if found else (None, ())
                await asyncio.to_thread(cache_of(self._folder).keep_only, set(names))
                await asyncio.to_thread(SumFiles(self._folder).keep_only, set(names))
                if state != seen and await self._drop_stale_sums():
                    seen = state
            await asyncio.sleep(self._interval_s)

    async def _drop_stale_sums(self) -> bool:
        try:
            async with asyncio.timeout(CATCH_UP_WAIT_S):
                for lane in (self._workers.statistics, self._workers.standings):
                    await lane.broadcast(jobs.drop_stale_sums, self._url, self._folder)
        except (TaskStopped, LakeUnavailable, TimeoutError):
            return False
        return True

    async def answer(self, question: Question) -> jobs.Rendered:
        job = partial(jobs.answer, self._url, self._folder, question, self._caps, self._cluster)
        found = await self._read(self._workers.statistics, question.app, job, question.fresh, self._caps)
        if question.adjusts_luck:
            self._weigher.asked.set()
        return found

    async def has_weighed(self, question: Question, games: int) -> bool:
        """Whether at least this many of its app's games are weighed. It ignores the filters, to be quick."""
        wanted = {"model": weighing_model(question.game), "app": question.app, "limit": games}
        return await self._database.rows("weighings/count", wanted) == [(games,)]

    async def _standings(self, league: League, render: Callable[[Standings], T]) -> T:
        job = partial(jobs.standings, self._url, self._folder, league, self._caps, render)
        for fresh in (False, True):
            found = await self._read(self._workers.standings, league.games.app, partial(job, fresh), fresh, self._caps)
            if found is not None:
                return found
        raise AssertionError("a lake that has caught up gives standings")

    async def own_query(self, caller: Caller, query: str, format_name: str, *, fresh: bool) -> tuple[bytes, datetime]:
        require_sql_role(caller)
        if "\0" in query or len(query.encode()) > MAX_SQL_BYTES:
            raise bad_field("sql", f"it must be text of at most {MAX_SQL_BYTES // 1024} KB, with no NUL")
        job = partial(
            jobs.own_query, self._url, self._folder, query, format_name, sees_private_games(caller), self._caps
        )
        return await self._read(self._workers.sql, caller.actor, job, fresh, self._caps)  # analysts' keys take turns

    def download(self, caller: Caller, table: str, format_name: str, selection: Selection, fresh: bool) -> Download:
        selection = replace(selection, app=visible_app(caller))
        download = Download()
        download.chunks = self._chunks(download, table, format_name, selection, sees_private_games(caller), fresh)
        return download

    async def _chunks(
        self, download: Download, table: str, format_name: str, selection: Selection, with_private: bool, fresh: bool
    ) -> AsyncGenerator[bytes]:
        await self._downloads.enter(selection.app or "")
        try:
            with self._folder.scratch() as place:
                path = place / f"{table}.{format_name}"
                job = partial(
                    jobs.download, self._url, self._folder, table, path, selection, with_private, DOWNLOAD_CAPS
                )
                download.as_of = await self._read(self._workers.downloads, selection.app, job, fresh, DOWNLOAD_CAPS)
                file = path.open("rb")
            with file:  # it has no name any more, so nothing is left behind however this ends
                download.size = os.fstat(file.fileno()).st_size
                while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise Problem(503, "lake_unavailable", f"The lake's folder cannot be used: {error.strerror}.") from None
        finally:
            self._downloads.leave(selection.app or "")

    async def _read(self, lane: Lane, app: str | None, job: Callable[[], T], fresh: bool, caps: Caps) -> T:
        """Those who ask about all apps take their turns as one more app."""
        try:
            lag = await self.follower.lag()
            if not lag.built or (fresh and lag.games):
                await self._catch_up()
            try:
                return await lane.run(app or "", job)
            except LakeUnavailable:  # files are missing, so the next pass builds the lake again
                await self._catch_up()
                return await lane.run(app or "", job)
        except BadQuestion as error:
            raise bad_field(error.parameter, error.cause) from None
        except BadSql as error:
            raise Problem(400, "invalid_sql", str(error)) from None
        except PastCap as error:
            raise _past_cap(error) from None
        except LakeUnavailable as error:
            raise Problem(503, "lake_unavailable", str(error)) from None
        except TaskStopped as stopped:
            if stopped.cause != "death":
                raise _past_cap(PastCap.of_time(caps) if stopped.cause == "time" else PastCap.of_memory(caps)) from None
            raise Problem(503, "lake_unavailable", "The process that ran the query was stopped.") from None

    async def _catch_up(self) -> None:
        try:
            await asyncio.wait_for(self.follower.caught_up(), CATCH_UP_WAIT_S)
        except TimeoutError:
            raise Problem(503, "lake_behind", "The lake is still catching up with the log.") from None
