"""Whether a score sheet is a new game, one that is already here, or a second copy of one.

Workers read and play the sheet. What the database must say in between is asked here, through the server's pool.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.commands import Setup
from domain.match.events import canonical, read_setup
from domain.opening import game_named, rules_for
from projections.duplicates import play_of
from projections.history import decode_events
from service import clock
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.games.commands.creation import NewGame
from service.games.commands.draft import Draft
from service.games.queries.copies import outcome_of, with_same_outcome
from service.problems import EXPLAINED, Problem
from service.sheets.heading import Heading
from service.sheets.identity import PackedSheet, PlayedSheet, play_digest, play_sheet
from service.sheets.legacy import legacy_reading, play_legacy_sheet
from service.sheets.players import with_known_players
from service.sheets.sheet import Report
from service.store.database import Database
from service.store.reader import Reader
from service.workers import WorkerPool


class CheckedFile(Struct):
    """A game that is ready to store. Its draft has the stored game's id, if that is already here."""

    draft: Draft
    report: Report
    duplicate_of: str | None = None
    is_record: bool = False


class _Stored(NamedTuple):
    tags: list[str]
    imported_at: datetime
    voided: bool
    times: list[str | None]


class SheetChecker:
    """For one upload. It only reads."""

    def __init__(
        self, database: Database, card_sets: CardSets, workers: WorkerPool, caller: Caller, app: str, heading: Heading
    ) -> None:
        self._database, self._card_sets, self._workers = database, card_sets, workers
        self._caller, self._app, self._heading = caller, app, heading

    async def check(self, sheet: PackedSheet) -> CheckedFile:
        report, card_set = sheet.report, await self._card_set(sheet.game)
        game = await with_known_players(self._database, self._app, sheet.game, self._heading.which, report)
        try:
            played = await self._play(sheet, game, card_set)
        except EXPLAINED as error:
            if is_outage(error) or not (older := await self._under_older_rules(sheet, game, card_set)):
                raise
            return older
        draft = played.draft
        report.notes += played.notes
        if draft.match.over and (stored := await self._stored(draft)):
            report.notes += _left_as_it_was(sheet, played, stored)
            return CheckedFile(draft, report)
        alike = await self._with_the_same_deal(played) if draft.match.over and played.deal else None
        if alike != {} and (older := await self._under_older_rules(sheet, game, card_set)):
            return older
        if draft.match.version == 1:
            report.notes.append("The sheet has no moves, so the game has only been started.")
        if draft.match.status == "finished":
            outcome = outcome_of(draft.game, sheet.ended_at)
            for result in (await with_same_outcome(self._database, self._app, [outcome], results=True)).values():
                report.notes.append(
                    f"Game {result} is a result alone, with the same players and outcome. "
                    "If it is the same game, it would count twice: void that result."
                )
        copy = None
        if likely := [game_id for game_id, counts in (alike or {}).items() if counts]:
            reader, setup = Reader.of(self._database), draft.match.rules.setup
            copy = await self._workers.run(self._app, _first_copy, reader, likely, setup, card_set, played.play)
        return CheckedFile(draft, report, copy)

    async def stored_by_first_release(self, data: bytes, current: PackedSheet | Problem) -> CheckedFile | None:
        """`current` is the sheet as it reads today, or why it is refused."""
        if not await self._database.rows("imports/is_legacy_importer", {"actor": self._caller.actor}):
            return None
        try:
            sheet = await self._workers.run(self._app, legacy_reading, data, self._heading)
            if sheet.game.rules_version not in (None, 1):
                return None
            card_set = await self._card_set(sheet.game)
            played, times = await self._workers.run(
                self._app, play_legacy_sheet, sheet, card_set, self._caller, self._app
            )
        except EXPLAINED as error:
            if is_outage(error):
                raise
            return None
        if not played.draft.match.over or not (stored := await self._stored(played.draft)):
            return None
        date = None if isinstance(current, Problem) else current.date
        if not played.deal and (times != stored.times or (date and date > stored.imported_at + timedelta(days=1))):
            return None
        if isinstance(current, Problem):
            sheet.report.notes.append(
                f"An earlier release stored this sheet, and may have misread it. {current.detail}"
            )
            return CheckedFile(played.draft, sheet.report)
        current.report.notes += _left_as_it_was(current, played, stored)
        if current.game.options != sheet.game.options:
            current.report.notes.append("An earlier release stored this sheet without some of its options.")
        return CheckedFile(played.draft, current.report)

    async def _card_set(self, game: NewGame) -> CardSet | None:
        return await self._card_sets.for_game(game_named(game.game), game.card_set, visible_sets(self._caller))

    async def _play(self, sheet: PackedSheet, game: NewGame, card_set: CardSet | None) -> PlayedSheet:
        app, which = self._app, self._heading.which
        return await self._workers.run(app, play_sheet, sheet, game, card_set, self._caller, app, which)

    async def _under_older_rules(
        self, sheet: PackedSheet, game: NewGame, card_set: CardSet | None
    ) -> CheckedFile | None:
        """A sheet that names no rules and is already here under older ones is that game, not a second one."""
        for version in range(1, game_named(game.game).version if game.rules_version is None else 0):
            try:
                draft = (await self._play(sheet, replace(game, rules_version=version), card_set)).draft
            except EXPLAINED as error:
                if is_outage(error):
                    raise
                continue
            if draft.match.over and await self._stored(draft):
                return CheckedFile(draft, sheet.report)
        return None

    async def _stored(self, draft: Draft) -> _Stored | None:
        wanted = {"game": draft.game.id, "app": self._app, "version": draft.match.version}
        found = await self._database.rows("imports/stored_sheet", wanted)
        return _Stored(*found[0]) if found else None

    async def _with_the_same_deal(self, played: PlayedSheet) -> dict[str, bool]:
        """Each such game, and whether statistics would take it for this one if its moves were the same."""
        game, rules = played.draft.game, played.draft.match.rules
        wanted = {
            "app": self._app,
            "deal": played.deal,
            "kind": rules.setup.game,
            "card_set": rules.setup.card_set and rules.setup.card_set.hash,
            "round_scores": canonical(played.draft.match.state.round_scores).decode(),
            "players": [player.id for player in game.players] if rules.shared_deals else None,
        }
        return dict(await self._database.rows("imports/same_deal", wanted))


def is_outage(error: Exception) -> bool:
    """Whether it says nothing about the sheet, so that no other reading should be tried."""
    return isinstance(error, Problem) and error.status >= 500


def _first_copy(reader: Reader, games: list[str], setup: Setup, card_set: CardSet | None, play: bytes) -> str | None:
    """A task: the first of these games with this play, whoever entered it and under whatever names."""
    for game_id, log in reader.read({"games": games}, "imports/logs")[0]:
        bodies = log.split("\n")
        other = read_setup(bodies[0])
        if (other.seats, other.options) == (setup.seats, setup.options):
            events = decode_events(rules_for(other, card_set), bodies)
            if play_digest(play_of(events)) == play:
                return str(game_id)
    return None


def _left_as_it_was(sheet: PackedSheet, played: PlayedSheet, stored: _Stored) -> Iterator[str]:
    other_tags = not set(sheet.game.tags) <= set(stored.tags)
    other_time = sheet.ended_at is not None and [clock.written(sheet.ended_at)] != stored.times[-1:]
    if stored.voided:
        yield "The game was already here, and is void. Undo the voiding to have it count."
    if other_tags:
        yield "The game was already here, and keeps its own tags."
    if other_time:
        yield "The game was already here, and keeps its own date."
    if (other_tags or other_time) and not played.deal:
        yield "If this is another game, give its last move a `played_at` of its own."
