"""Entering results: one, or a file of them."""

import re
from collections.abc import Callable
from typing import TypeVar

import msgspec

from domain import strict_json
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.club.results import cells
from service.club.results.answers import Stored, answer, mark_played
from service.club.results.drafts import Drafter
from service.club.results.file_task import FileOutcome, FileTask, run_file_task
from service.club.results.pending import store_pending
from service.club.results.remarks import Remarks
from service.club.results.shapes import EnteredResults, NewResult, Reading, ResultsQuery, Written
from service.club.titles import app_titles
from service.files.times import TimeReader
from service.problems import Problem
from service.store.appends import APPEND, payload
from service.store.database import Connection, Database
from service.store.idempotency import IdempotencyKey, once
from service.store.reader import Reader
from service.workers import WorkerPool

T = TypeVar("T")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{")
_OF_EXPORT = re.compile(rb'"(?:plays|games|locations|userInfo|uuid)"\s*:')  # BG Stats has one of these near its start
_START_BYTES = 64 * 1024


def is_export(body: bytes) -> bool:
    """Of JSON: whether it is from BG Stats."""
    return _OF_EXPORT.search(body, 0, _START_BYTES) is not None


def is_one_result(body: bytes) -> bool:
    return _JSON_START.match(body, 0, _START_BYTES) is not None and not is_export(body)


def as_json(outcome: FileOutcome) -> bytes:
    return msgspec.json.encode(outcome.entered)


class ResultEntry:
    def __init__(self, database: Database, workers: WorkerPool, card_sets: CardSets) -> None:
        self._database, self._workers, self._card_sets = database, workers, card_sets

    async def enter_one(
        self, caller: Caller, result: NewResult, query: ResultsQuery, key: IdempotencyKey | None = None
    ) -> EnteredResults:
        """Two games can come out alike, so only an idempotency key makes this a repeat."""
        database, app = self._database, caller.require_key("app", "referee", to="enter a result")
        times, played_at = TimeReader(query.tz, query.date_order), result.played_at or query.played_at
        titles, remarks = await app_titles(database, app), Remarks(skip_faulty=False)
        read = {
            "game": titles.read_game(result.game),
            "played_at": cells.read_played_at(times, played_at, "played_at") if played_at else None,
            "tags": list(dict.fromkeys([*result.tags, *cells.read_tags(query.tags)])),
            "card_set": result.card_set or query.card_set,
        }
        written = Written(strict_json.convert(msgspec.to_builtins(result) | read, NewResult))
        reading = Reading([written], str(times.zone))
        drafter = await Drafter.of(database, self._card_sets, caller, titles, reading, query.which)
        draft = drafter.draft(written, remarks)

        async def append(connection: Connection) -> str:
            if not query.dry_run:
                await connection.execute(APPEND, payload([draft.append]))
            return msgspec.json.encode([Stored(draft.append.game, True, None)]).decode()

        stored = msgspec.json.decode(await once(database, None if query.dry_run else key, append), type=list[Stored])
        entered = answer(reading, drafter.known, [draft], stored, dry_run=query.dry_run)
        entered.id, entered.notes = entered.results[0].id, await mark_played(database, app, entered.results, remarks)
        return entered

    async def enter_file(self, task: FileTask, pack: Callable[[FileOutcome], T]) -> T:
        """`pack` is a module-level function, which runs in the worker process."""
        app = task.caller.require_key("app", "referee", to="enter results")
        packed = await self._workers.run(app, run_file_task, Reader.of(self._database), app, task, pack)
        try:
            await store_pending(self._database, app)
        except Problem as problem:
            detail = "The file was accepted, but the database did not answer. Its results appear once that is back."
            raise Problem(problem.status, problem.code, f"{detail} Sending it again stores nothing twice.") from None
        return packed
