"""Statistics and downloads for a caller, each under its caps."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import TypeVar
from weakref import WeakValueDictionary

import msgspec
from msgspec.structs import replace

from projections.lake.caps import BadSql, Caps, PastCap
from projections.lake.folder import Folder, LakeUnavailable, Shared
from projections.lake.storage import cache_of
from projections.standings import League, Standings
from projections.stats.question import BadQuestion, NoSuchStatistic, Question, Selection, read_question
from service.access.callers import Caller
from service.analytics import jobs
from service.analytics.child import Child, ChildDied
from service.analytics.follower import Follower
from service.problems import Problem, bad_field, overloaded
from service.settings import Settings
from service.store.database import Database

T = TypeVar("T")

MAX_WAITING_QUERIES = 32
MAX_DOWNLOADS = 8
MAX_SQL_BYTES = 64 * 1024
KEEP_SUMS_S = 3600.0  # the statistics' process holds them, so it ends only after this long with no question
CATCH_UP_WAIT_S = 30.0
DOWNLOAD_CAPS = Caps(timeout_s=600.0, memory_mb=256, threads=1)
_KILL_AFTER_S = 15.0  # past a query's own cap: for starting the process, and for a query that ignores its interrupt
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


class Download:
    """`size` and `as_of` are known once the first chunk has come."""

    size: int
    as_of: datetime
    chunks: AsyncGenerator[bytes]


class Analytics:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._url, self._folder = settings.database_url, lake_folder(settings)
        self._caps = Caps(settings.stats_timeout_s, settings.stats_memory_mb, settings.stats_threads)
        self._database, self._cluster, self._interval_s = database, settings.cluster, settings.lake_interval_s
        self._queries = Child("statistics", MAX_WAITING_QUERIES, KEEP_SUMS_S)
        self._exports = Child("downloads", MAX_DOWNLOADS)
        self._downloads = 0
        self._standings_turns: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()
        self._next_standings: dict[bytes, asyncio.Task[Standings]] = {}
        self.follower = Follower(database, self._folder, settings.lake_interval_s)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(self.follower.run())]
        if self._folder.shared:
            tasks.append(asyncio.create_task(self._drop_stale_copies()))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task
            await self._queries.close()
            await self._exports.close()

    async def purged(self) -> bool:
        """For an erasure: wait until superseded rows have left this server's files. False if that takes too long."""
        return await self.follower.purged(CATCH_UP_WAIT_S) and await self._drop_stale_sums()

    async def _drop_stale_copies(self) -> None:
        """Another server may have rewritten the lake in S3, for an erasure. This needs only the database."""
        seen = None
        while True:
            with suppress(Problem, OSError):
                found = await self._database.rows("lake/shared_files", {"url": self._folder.url})
                state, names = found[0] if found else (None, ())
                await asyncio.to_thread(cache_of(self._folder).keep_only, set(names))
                if state != seen and await self._drop_stale_sums():
                    seen = state
            await asyncio.sleep(self._interval_s)

    async def _drop_stale_sums(self) -> bool:
        if self._queries.is_running:
            try:
                async with asyncio.timeout(CATCH_UP_WAIT_S):
                    await self._queries.run(jobs.drop_stale_sums, self._url, self._folder)
            except (Problem, LakeUnavailable, TimeoutError, ChildDied):
                return False
        return True

    async def answer(self, question: Question) -> jobs.Rendered:
        arguments = (self._url, self._folder, question, self._caps, self._cluster)
        kill_after_s = self._caps.timeout_s + _KILL_AFTER_S
        return await self._read(
            lambda: self._queries.run(jobs.answer, *arguments, timeout_s=kill_after_s), question.fresh, self._caps
        )

    async def standings(self, league: League) -> Standings:
        """Always fresh. A room full of players shares one query, and an app takes one place in the queue."""
        key = msgspec.json.encode(league, enc_hook=str)
        if key not in self._next_standings:
            if len(self._next_standings) >= MAX_WAITING_QUERIES:
                raise overloaded("standings")
            self._next_standings[key] = asyncio.create_task(self._standings(key, league))
        return await asyncio.shield(self._next_standings[key])

    async def _standings(self, key: bytes, league: League) -> Standings:
        arguments = (self._url, self._folder, league, self._caps)
        kill_after_s = self._caps.timeout_s + _KILL_AFTER_S
        turn = self._standings_turns.setdefault(league.app, asyncio.Lock())
        async with turn:
            del self._next_standings[key]  # whoever asks from now on may have made a change that this one misses
            return await self._read(
                lambda: self._queries.run(jobs.standings, *arguments, timeout_s=kill_after_s), True, self._caps
            )

    async def own_query(self, caller: Caller, query: str, format_name: str, *, fresh: bool) -> tuple[bytes, datetime]:
        require_sql_role(caller)
        if "\0" in query or len(query.encode()) > MAX_SQL_BYTES:
            raise bad_field("sql", f"it must be text of at most {MAX_SQL_BYTES // 1024} KB, with no NUL")
        arguments = (self._url, self._folder, query, format_name, sees_private_games(caller), self._caps)
        kill_after_s = self._caps.timeout_s + _KILL_AFTER_S
        return await self._read(
            lambda: self._queries.run(jobs.own_query, *arguments, timeout_s=kill_after_s), fresh, self._caps
        )

    def download(self, caller: Caller, table: str, format_name: str, selection: Selection, fresh: bool) -> Download:
        selection = replace(selection, app=visible_app(caller))
        download = Download()
        download.chunks = self._chunks(download, table, format_name, selection, sees_private_games(caller), fresh)
        return download

    async def _chunks(
        self, download: Download, table: str, format_name: str, selection: Selection, with_private: bool, fresh: bool
    ) -> AsyncGenerator[bytes]:
        if self._downloads >= MAX_DOWNLOADS:
            raise overloaded("downloads")
        self._downloads += 1
        try:
            with self._folder.scratch() as place:
                path = place / f"{table}.{format_name}"
                arguments = (self._url, self._folder, table, path, selection, with_private, DOWNLOAD_CAPS)
                kill_after_s = DOWNLOAD_CAPS.timeout_s + _KILL_AFTER_S
                download.as_of = await self._read(
                    lambda: self._exports.run(jobs.download, *arguments, timeout_s=kill_after_s), fresh, DOWNLOAD_CAPS
                )
                file = path.open("rb")
            with file:  # it has no name any more, so nothing is left behind however this ends
                download.size = os.fstat(file.fileno()).st_size
                while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise Problem(503, "lake_unavailable", f"The lake's folder cannot be used: {error.strerror}.") from None
        finally:
            self._downloads -= 1

    async def _read(self, job: Callable[[], Awaitable[T]], fresh: bool, caps: Caps) -> T:
        try:
            lag = await self.follower.lag()
            if not lag.built or (fresh and lag.games):
                await self._catch_up()
            try:
                return await job()
            except LakeUnavailable:  # files are missing, so the next pass builds the lake again
                await self._catch_up()
                return await job()
        except BadQuestion as error:
            raise bad_field(error.parameter, error.cause) from None
        except BadSql as error:
            raise Problem(400, "invalid_sql", str(error)) from None
        except (PastCap, TimeoutError) as error:
            past = error if isinstance(error, PastCap) else PastCap.of_time(caps)
            raise Problem(503 if past.code == "query_timeout" else 422, past.code, past.detail) from None
        except LakeUnavailable as error:
            raise Problem(503, "lake_unavailable", str(error)) from None
        except ChildDied:
            raise Problem(503, "lake_unavailable", "The process that ran the query was stopped.") from None

    async def _catch_up(self) -> None:
        try:
            await asyncio.wait_for(self.follower.caught_up(), CATCH_UP_WAIT_S)
        except TimeoutError:
            raise Problem(503, "lake_behind", "The lake is still catching up with the log.") from None
