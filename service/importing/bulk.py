"""Importing many games from one file. Workers play chunks of lines, and each chunk's new games are one commit."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from io import BytesIO
from itertools import islice
from typing import BinaryIO

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.opening import game_named
from domain.refusal import Refusal
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.files.times import read_zone
from service.importing.lines import (
    MAX_LINE_BYTES,
    Chunk,
    LineOutcome,
    LinesQuery,
    Lookups,
    LookupsWanted,
    PlayedLine,
    chunks_of,
    is_plain,
    make_plain,
    play_lines,
)
from service.problems import Problem
from service.store.appends import APPEND, payload
from service.store.database import Database, rows
from service.workers import WorkerPool

MAX_LINES = 100_000  # it bounds the answer
CHUNKS_AHEAD = 4  # that are being played while one is stored


class ImportedLines(Struct):
    """`games` has an entry for each line that is not blank or a comment, in order."""

    added: int
    games: list[LineOutcome]


class BulkImporter:
    def __init__(self, database: Database, card_sets: CardSets, workers: WorkerPool) -> None:
        self._database, self._card_sets, self._workers = database, card_sets, workers

    async def import_all(self, caller: Caller, data: bytes, query: LinesQuery) -> ImportedLines:
        games: list[LineOutcome] = []
        try:
            async with aclosing(self.import_chunks(caller, BytesIO(data), query, MAX_LINES)) as chunks:
                async for outcomes in chunks:
                    games += outcomes
        except Problem as problem:
            if problem.status != 503:
                raise
            detail = (
                f"The import stopped after line {games[-1].line if games else 0}, as the server is busy or its "
                "database is in trouble. Send the file again: each game is stored once."
            )
            raise Problem(503, problem.code, detail) from None
        if not games:
            raise Problem(400, "unreadable_file", "The file is empty.")
        return ImportedLines(sum(bool(each.created) for each in games), games)

    async def import_chunks(
        self, caller: Caller, file: BinaryIO, query: LinesQuery, max_lines: int | None = None
    ) -> AsyncGenerator[list[LineOutcome]]:
        """What became of each chunk's lines, once it is committed. Games are stored in the order of the file."""
        app = caller.require_key("app", "referee", to="import games")
        read_zone(query.tz)
        plain = is_plain(file.read(MAX_LINE_BYTES))
        file.seek(0)
        if query.encoding or not plain:
            file = BytesIO(await self._workers.run(app, make_plain, file.read(), query.encoding))
        if max_lines and next(islice(file, max_lines, None), None):
            raise Problem(400, "too_many_rows", f"A file may hold at most {max_lines:,} lines. Send it in parts.")
        file.seek(0)
        tasks = (asyncio.create_task(self._play(caller, app, chunk, query)) for chunk in chunks_of(file))
        playing = deque(islice(tasks, CHUNKS_AHEAD))
        try:
            while playing:
                outcomes = await playing.popleft()
                playing.extend(islice(tasks, 1))
                stored = await self._store(app, [each for each in outcomes if isinstance(each, PlayedLine)])
                await self._database.confirm()  # for each chunk, as a failover can come between two
                yield [each if isinstance(each, LineOutcome) else stored[each.line] for each in outcomes]
        finally:
            for task in playing:
                task.cancel()
            await asyncio.gather(*playing, return_exceptions=True)

    async def _play(self, caller: Caller, app: str, chunk: Chunk, query: LinesQuery) -> list[PlayedLine | LineOutcome]:
        outcomes = await self._workers.run(app, play_lines, chunk, query, app, caller.actor, None)
        if isinstance(outcomes, LookupsWanted):
            card_sets = {wanted: await self._card_set(caller, *wanted) for wanted in outcomes.card_sets}
            ids = await self._database.rows("games/stored_ids", {"app": app, "ids": outcomes.ids})
            lookups = Lookups(card_sets, [each for (each,) in ids])
            outcomes = await self._workers.run(app, play_lines, chunk, query, app, caller.actor, lookups)
        assert isinstance(outcomes, list)
        return outcomes

    async def _card_set(self, caller: Caller, game: str, reference: str) -> CardSet | LineOutcome | None:
        try:
            return await self._card_sets.for_game(game_named(game), reference, visible_sets(caller))
        except Refusal as refusal:
            return LineOutcome.refused(0, refusal)

    async def _store(self, app: str, played: list[PlayedLine]) -> dict[int, LineOutcome]:
        if not played:
            return {}
        lines = [{"line": each.line, "digest": each.digest, "players": each.players} for each in played]
        async with self._database.connection() as connection, connection.transaction():
            # An app's imports take turns here, so that each sees what the other stored. Its moves do not wait for this.
            await rows(connection, "imports/lock_app", {"app": app})
            wanted = {"app": app, "lines": msgspec.json.encode(lines).decode()}
            found: dict[int, str] = dict(await rows(connection, "imports/stored_lines", wanted))
            new: dict[tuple[bytes | str, ...], PlayedLine] = {}
            stored = {}
            for each in played:
                if each.line in found:
                    stored[each.line] = LineOutcome(each.line, found[each.line], False)
                else:
                    first = new.setdefault((each.digest, *each.players), each)
                    stored[each.line] = LineOutcome(each.line, first.append.game, first is each)
            if new:
                appends = [each.append for each in new.values()]
                added = {
                    "app": app,
                    "games": [each.game for each in appends],
                    "digests": [each.digest for each in new.values()],
                    "deals": [each.deal for each in new.values()],
                }
                await rows(connection, "imports/add_lines", added)
                await connection.execute(APPEND, payload(appends))  # last, as its lock is held until the commit
        return stored
