"""A worker's part in entering a file: it reads, checks and compares all of it, and leaves the new results pending."""

from collections.abc import Callable, Collection
from typing import TypeVar

import msgspec
from msgspec import Struct

from domain.match.exact_scores import Score
from domain.message import Message
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.club.results.answers import Stored, answer, mark_played
from service.club.results.drafts import Drafted, Drafter
from service.club.results.games_named import GamesNamed, note_new_titles
from service.club.results.pending import add_pending, store_pending
from service.club.results.reading import read_results
from service.club.results.remarks import Remarks
from service.club.results.repeats import Repeat, find_repeats
from service.club.results.shapes import EnteredResults, ResultsQuery
from service.club.titles import Title, app_titles
from service.store.database import Connection, Database, rows, run_with_database
from service.store.idempotency import IdempotencyKey, once
from service.store.reader import Reader

T = TypeVar("T")
MAX_TRANSACTION_S = 120.0
MAX_CHANGES = 50  # that the sender is asked about at once


class Change(Struct):
    """A stored result that the file now gives another outcome. `fields` amend it to that, by the stored seats."""

    game: str
    index: int  # among the file's results
    fields: dict[str, object]
    was: list[Score]  # its stored scores, by the file's seats


class FileOutcome(Struct):
    entered: EnteredResults
    changes: list[Change]
    faults: list[Message]
    unknown_games: list[str]
    titles: dict[str, str]  # by name
    is_export: bool


class FileTask(Struct):
    caller: Caller
    data: bytes
    query: ResultsQuery
    key: IdempotencyKey | None = None
    amended: Collection[str] = ()  # the games that will be amended, so that their changed results are not added
    is_interactive: bool = False  # whether the sender can be asked about namesakes and changed results


def run_file_task(reader: Reader, app: str, task: FileTask, pack: Callable[[FileOutcome], T]) -> T:
    """`pack` makes of the outcome what goes back to the server, which has no time to unpickle a long one."""
    timeout_s = max(reader.timeout_s, MAX_TRANSACTION_S)
    return pack(run_with_database(reader.url, lambda database: _FileEntry(database, app, task).run(), timeout_s))


class _Overtaken(Exception):
    """Another file of the app became pending meanwhile, and may have the same results."""


class _FileEntry:
    def __init__(self, database: Database, app: str, task: FileTask) -> None:
        self._database, self._app, self._task = database, app, task
        self._remarks = Remarks(task.query.skip_faulty, asks_which=task.is_interactive)
        self._drafts: list[Drafted] = []  # in the order in which they are stored
        self._repeats: dict[str, Repeat | None] = {}  # by the draft's id
        self._new_titles: list[Title] = []

    async def run(self) -> FileOutcome:
        database, app, task, remarks = self._database, self._app, self._task, self._remarks
        await store_pending(database, app)
        titles = await app_titles(database, app)
        games = GamesNamed(titles, task.query, remarks)
        reading = read_results(task.data, task.query, games, remarks)
        drafter = await Drafter.of(database, CardSets(database), task.caller, titles, reading, task.query.which)
        for written in sorted(reading.results, key=lambda each: (each.result.played_at or "", each.order)):
            with remarks.one_result(written.rows):
                self._drafts.append(drafter.draft(written, remarks))
        used = {draft.shown.game for draft in self._drafts}
        self._new_titles = [title for title in titles.new if title.name in used]
        in_file = sorted(self._drafts, key=lambda draft: draft.written.rows[0])
        stored = await self._store(in_file, reading.tz)
        note_new_titles(self._new_titles, remarks)
        changes = self._note_repeats(in_file)
        entered = answer(reading, drafter.known, in_file, stored, dry_run=task.query.dry_run)
        entered.notes = remarks.notes() + await mark_played(database, app, entered.results, remarks)
        entered.new_titles, entered.faulty = self._new_titles, [fault for fault, _ in remarks.faults()]
        named = {title.name: title.title for title in titles.all() if title.name in used}
        faults = [said for _, said in remarks.faults()]
        return FileOutcome(entered, changes, faults, list(games.unknown), named, bool(remarks.labels))

    async def _store(self, in_file: list[Drafted], tz: str) -> list[Stored]:
        async def work(connection: Connection) -> str:
            await rows(connection, "imports/lock_app", {"app": self._app})
            if await rows(connection, "results/has_pending", {"app": self._app}):
                raise _Overtaken
            repeats = await find_repeats(connection, self._app, in_file, tz)
            self._repeats = {draft.append.game: repeat for draft, repeat in zip(in_file, repeats, strict=True)}
            if not self._task.query.dry_run:
                await self._add(connection, [draft for draft in self._drafts if self._stored(draft).created])
            return msgspec.json.encode({draft.written.rows[0]: self._stored(draft) for draft in in_file}).decode()

        while True:
            try:
                reply = await once(self._database, None if self._task.query.dry_run else self._task.key, work)
            except _Overtaken:
                await store_pending(self._database, self._app)
                continue
            stored = msgspec.json.decode(reply, type=dict[int, Stored] | list[Stored])  # 0.2.0 stored a list
            if isinstance(stored, list):
                return stored
            # A retry may read a result that its first try left out as faulty. It stays out.
            in_file[:] = [draft for draft in in_file if draft.written.rows[0] in stored]
            return [stored[draft.written.rows[0]] for draft in in_file]

    def _stored(self, draft: Drafted) -> Stored:
        repeat = self._repeats[draft.append.game]
        if repeat is None:
            return Stored(draft.append.game, True, None)
        if (
            repeat.kind == "same"
            or repeat.by_source
            or (repeat.kind == "changed" and repeat.game in self._task.amended)
        ):
            return Stored(repeat.game, False, None if repeat.kind == "same" else repeat.game)
        return Stored(draft.append.game, True, repeat.game)

    async def _add(self, connection: Connection, new: list[Drafted]) -> None:
        for title in self._new_titles:
            await rows(connection, "results/add_title", msgspec.structs.asdict(title))
        sources = [(*source, draft.append.game) for draft in new for source in draft.written.sources]
        if sources:
            columns = dict(zip(("apps", "digests", "games"), map(list, zip(*sources, strict=True)), strict=True))
            await rows(connection, "results/add_sources", {"app": self._app, **columns})
        await add_pending(connection, self._app, [draft.append for draft in new])

    def _note_repeats(self, in_file: list[Drafted]) -> list[Change]:
        near, changes = list[int](), list[Change]()
        for index, draft in enumerate(in_file):
            repeat, row = self._repeats.get(draft.append.game), draft.written.rows[0]
            if repeat is None or repeat.kind == "same":
                continue
            if repeat.kind == "near":
                near.append(row)
                continue
            if self._task.is_interactive and repeat.seats and len(changes) < MAX_CHANGES:
                was = [score for _, score in sorted(zip(repeat.seats, repeat.scores, strict=False))]
                changes.append(Change(repeat.game, index, _amendment(draft, list(repeat.seats)), was))
                continue
            if repeat.by_source:
                said = "It is here already with another outcome, and was not added again. Amend the stored result."
            else:
                said = "A game of the same players is here with another outcome. If this corrects it, void that one."
            self._remarks.note(said, row)
        if near:
            self._remarks.note(
                "A result with the same players and outcome is here already, with other tags or another time, for "
                f"{self._remarks.rows_named(near)}. If it is the same game, it would count twice."
            )
        return changes


def _amendment(draft: Drafted, seats: list[int]) -> dict[str, object]:
    shown, result = draft.shown, draft.shown.result
    assert result is not None
    return {
        "scores": [result.exact_scores[seat] for seat in seats] if result.exact_scores else [],
        "places": [shown.places[seat] for seat in seats] if shown.places else [],
        "winners": [seats.index(seat) for seat in shown.winners],
        "unfinished": [seats.index(seat) for seat in result.unfinished],
    }
