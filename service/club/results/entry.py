"""Entering results: all of them are stored, or none."""

import re
from datetime import UTC, datetime
from functools import partial

import msgspec

from domain import strict_json
from domain.opening import game_named
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.club.results import cells
from service.club.results.drafts import CardSetsNamed, Drafted, draft_results
from service.club.results.repeats import Repeat, find_repeats
from service.club.results.shapes import (
    EnteredResults,
    NewResult,
    PlayerWithId,
    Reading,
    ResultsQuery,
    StoredResult,
    Written,
)
from service.club.results.table import read_results
from service.club.titles import Titles, app_titles, stored_titles
from service.files.times import TimeReader
from service.games.queries.copies import Outcome, with_same_outcome
from service.games.queries.known_players import KnownPlayers, known_players
from service.store.appends import APPEND, payload
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once
from service.workers import WorkerPool

_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{")
_Stored = list[tuple[str, bool, str | None]]  # each result's id, whether it is new, and a game that it is like


def is_one_result(body: bytes) -> bool:
    return _JSON_START.match(body) is not None


class ResultEntry:
    def __init__(self, database: Database, workers: WorkerPool, card_sets: CardSets) -> None:
        self._database, self._workers, self._card_sets = database, workers, card_sets

    async def enter_one(
        self, caller: Caller, result: NewResult, query: ResultsQuery, key: IdempotencyKey | None = None
    ) -> EnteredResults:
        """Two games can come out alike, so only an idempotency key makes this a repeat."""
        app = caller.require_key("app", "referee", to="enter a result")
        times, played_at = TimeReader(query.tz, query.date_order), result.played_at or query.played_at
        titles = await app_titles(self._database, app)
        read = {
            "game": titles.read_game(result.game),
            "played_at": cells.read_played_at(times, played_at, "played_at") if played_at else None,
            "tags": list(dict.fromkeys([*result.tags, *cells.read_tags(query.tags)])),
        }
        reading = Reading(
            [Written(strict_json.convert(msgspec.to_builtins(result) | read, NewResult))], str(times.zone)
        )
        known = await self._known(app, reading, query)
        drafts = draft_results(reading.results, known, titles, await self._sets(caller, reading, titles), caller.actor)
        entered = await self._store(app, reading, known, drafts, key, skips_repeats=False, dry_run=query.dry_run)
        entered.id = entered.results[0].id
        return entered

    async def enter_file(
        self, caller: Caller, file: bytes, query: ResultsQuery, key: IdempotencyKey | None = None
    ) -> EnteredResults:
        app = caller.require_key("app", "referee", to="enter results")
        reading = await self._workers.run(app, read_results, file, query)
        known = await self._known(app, reading, query)
        titles = Titles(app, [*await stored_titles(self._database, app), *reading.new_titles])
        sets = await self._sets(caller, reading, titles)
        drafts = await self._workers.run(app, draft_results, reading.results, known, titles, sets, caller.actor)
        return await self._store(app, reading, known, drafts, key, skips_repeats=True, dry_run=query.dry_run)

    async def _sets(self, caller: Caller, reading: Reading, titles: Titles) -> CardSetsNamed:
        named = {(each.result.game, each.result.card_set) for each in reading.results}
        return {
            (game, name): await self._card_sets.for_game(game_named(game), name, visible_sets(caller))
            for game, name in named
            if name and not titles.get(game)
        }

    async def _known(self, app: str, reading: Reading, query: ResultsQuery) -> KnownPlayers:
        players = [player for written in reading.results for player in written.result.players]
        typed = [player for player in players if isinstance(player, str)]
        ids = {player.id for player in players if isinstance(player, PlayerWithId)}
        return await known_players(self._database, app, typed, ids, query.which)

    async def _store(
        self,
        app: str,
        reading: Reading,
        known: KnownPlayers,
        drafts: list[Drafted],
        key: IdempotencyKey | None,
        *,
        skips_repeats: bool,
        dry_run: bool,
    ) -> EnteredResults:
        work = partial(_append_new, app=app, drafts=drafts, tz=reading.tz, skips_repeats=skips_repeats, dry_run=dry_run)
        stored = msgspec.json.decode(await once(self._database, None if dry_run else key, work), type=_Stored)
        results = [draft.shown for draft in drafts]
        for result, (game_id, created, like) in zip(results, stored, strict=True):
            result.id, result.created, result.like = None if dry_run and created else game_id, created, like
        if alike := [str(result.row) for result in results if result.like]:
            reading.notes.append(
                f"A result with the same players and outcome is here already, with other tags or another time, for "
                f"{'row' if len(alike) == 1 else 'rows'} {', '.join(alike)}. "
                "If it is the same game, it would count twice."
            )
        reading.notes += await self._mark_played(app, [result for result in results if result.created])
        players = (player for each in results for player in each.players if player.id)
        new = {player.id: player.name for player in players if not known.is_stored(player.id)}
        return EnteredResults(
            id=None,
            ids=[result.id for result in results if result.id],
            added=sum(result.created for result in results),
            results=results,
            new_players=list(new.values()),
            tz=reading.tz,
            encoding=reading.encoding,
            ignored_columns=reading.ignored_columns,
            notes=reading.notes,
            dry_run=dry_run,
        )

    async def _mark_played(self, app: str, results: list[StoredResult]) -> list[str]:
        """Sets `like` on those that came out as a game whose moves are here, and gives a note for each."""
        now = datetime.now(UTC)
        outcomes = [
            Outcome(None, each.game, [p.id for p in each.players], each.scores, each.winners, each.played_at or now)
            for each in results
        ]
        notes = []
        for index, game in sorted((await with_same_outcome(self._database, app, outcomes, results=False)).items()):
            result = results[index]
            result.like = game
            notes.append(
                f"Game {game} is here with its moves, and has the same players and outcome"
                f"{f' as row {result.row}' if result.row else ''}. If it is the same game, it would count twice."
            )
        return notes


async def _append_new(
    connection: Connection, app: str, drafts: list[Drafted], tz: str, skips_repeats: bool, dry_run: bool
) -> str:
    repeats: list[Repeat | None] = [None] * len(drafts)
    if skips_repeats:
        await rows(connection, "imports/lock_app", {"app": app})
        repeats = await find_repeats(connection, app, drafts, tz)
    stored: _Stored = [
        (repeat.game, False, None)
        if repeat and repeat.certain
        else (draft.append.game, True, repeat.game if repeat else None)
        for draft, repeat in zip(drafts, repeats, strict=True)
    ]
    new = [draft.append for draft, (_, is_new, _) in zip(drafts, stored, strict=True) if is_new]
    if new and not dry_run:
        await connection.execute(APPEND, payload(new))
    return msgspec.json.encode(stored).decode()
