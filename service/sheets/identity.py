"""Whether a sheet is a new game, one that is already here, or a second copy of one.

A finished sheet gets its id from its content, however it was typed, so sending it again stores nothing.
Unfinished ones can be alike, so each is a game of its own.
"""

import hmac
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.events import canonical, read_setup
from domain.opening import game_named, rules_for
from projections.duplicates import identifying_draws, play_of
from projections.history import decode_events
from service import clock
from service.access.callers import Caller
from service.files.names import clean_name
from service.files.spreadsheet import folded
from service.games.commands.creation import NewPlayer
from service.games.commands.draft import Draft
from service.problems import EXPLAINED, Problem
from service.sheets.enter import enter_sheet
from service.sheets.players import with_known_players
from service.sheets.read import Readings
from service.sheets.sheet import Report, Sheet
from service.store.reader import Reader

_EVENTS_OF_A_DEAL = 64


class Entered(NamedTuple):
    draft: Draft  # with the stored game's id, if it is already here
    report: Report
    duplicate_of: str | None = None


class _Stored(NamedTuple):
    tags: list[str]
    imported_at: datetime
    voided: bool
    times: list[str | None]


class SheetImport:
    """Runs in a worker process, and only reads."""

    def __init__(self, reader: Reader, card_set: CardSet | None, caller: Caller, app: str, which: list[str]) -> None:
        self._reader, self._card_set, self._caller, self._app = reader, card_set, caller, app
        self._which = sorted(set(which))

    def enter(self, readings: Readings) -> Entered:
        if found := self._stored_by_first_release(readings):
            return found
        typed = readings.now
        if isinstance(typed, Problem):
            raise typed
        sheet = self._reader.run(lambda database: with_known_players(database, self._app, typed, self._which))
        # A sheet that names no rules and is already here under older ones is that game, not a second one.
        for version in range(1, game_named(sheet.game.game).version if sheet.game.rules_version is None else 0):
            with suppress(*EXPLAINED):
                older = _under(sheet, version)
                draft = self._play(older)
                if draft.match.over and self._stored(game_id := self._id(typed, draft), draft):
                    return Entered(self._play(older, game_id), sheet.report)
        draft = self._play(sheet)
        if not sheet.moves:
            sheet.report.notes.append("The sheet has no moves, so the game has only been started.")
        if not draft.match.over:
            return Entered(draft, sheet.report)
        draft = self._play(sheet, self._id(typed, draft))
        if stored := self._stored(draft.game.id, draft):
            sheet.report.notes += _left_as_it_was(sheet, draft, stored)
            return Entered(draft, sheet.report)
        return Entered(draft, sheet.report, self._earlier_copy(draft))

    def _play(self, sheet: Sheet, game_id: str | None = None) -> Draft:
        return enter_sheet(sheet, self._card_set, game_id or str(uuid4()), self._app, self._caller.actor)

    def _id(self, typed: Sheet, draft: Draft) -> str:
        """Tags tell games apart only where nothing else can: two walkovers with no date."""
        players = [folded(clean_name(p)) if isinstance(p, str) else [p.id, p.name] for p in typed.game.players]
        ended_at = typed.ended_at()
        tags = [] if ended_at or identifying_draws(play_of(draft.events)) else sorted(set(typed.game.tags))
        return self._keyed(
            draft, players, draft.match.rules.setup.rules_version, _as_written(ended_at), tags, *self._which
        )

    def _keyed(self, draft: Draft, players: Any, *more: Any) -> str:
        setup, moves = draft.match.rules.setup, [(event.seat, event.move) for event in draft.events[1:]]
        content = canonical([setup.game, setup.options, setup.card_set, players, moves, *more])
        identity = hmac.digest(self._caller.proof, content, "sha256")  # keyed, as it covers names
        return str(UUID(bytes=identity[:16], version=4))

    def _stored(self, game_id: str, draft: Draft) -> _Stored | None:
        wanted = {"game": game_id, "app": self._app, "version": draft.match.version}
        [found] = self._reader.read(wanted, "games/stored_sheet")
        return _Stored(*found[0]) if found else None

    def _stored_by_first_release(self, readings: Readings) -> Entered | None:
        """0.1.0 made the id from the players as they were typed and the moves, with no date."""
        sheet, now = readings.as_first, readings.now
        if sheet is None or sheet.game.rules_version not in (None, 1):
            return None
        players = [NewPlayer(each, each) if isinstance(each, str) else each for each in sheet.game.players]
        sheet = _under(replace(sheet, game=replace(sheet.game, players=list(players))), 1)
        try:
            draft = self._play(sheet)
        except EXPLAINED:
            return None
        game_id = self._keyed(draft, [{"id": p.id, "name": p.name, "bot": p.bot} for p in players])
        stored = self._stored(game_id, draft) if draft.match.over else None
        if stored is None:
            return None
        if not identifying_draws(play_of(draft.events)):
            times = [body.played_at and clock.written(body.played_at) for _, body in sheet.moves]
            date = now.date if isinstance(now, Sheet) else None
            if times != stored.times or (date and date > stored.imported_at + timedelta(days=1)):
                return None
        if isinstance(now, Problem):
            report = sheet.report
            report.notes.append(f"An earlier release stored this sheet, and may have misread it. {now.detail}")
        else:
            report = now.report
            report.notes += _left_as_it_was(now, draft, stored)
            if now.game.options != sheet.game.options:
                report.notes.append("An earlier release stored this sheet without some of its options.")
        return Entered(self._play(sheet, game_id), report)

    def _earlier_copy(self, draft: Draft) -> str | None:
        """A game that statistics take for the same as this one, whoever entered it and under whatever names."""
        play, setup, round_scores = play_of(draft.events), draft.match.rules.setup, draft.match.state.round_scores
        draws = identifying_draws(play)
        if not draws:
            return None
        wanted = {
            "app": self._app,
            "game": draft.game.id,
            "kind": setup.game,
            "card_set": setup.card_set and setup.card_set.hash,
            "round_scores": canonical(round_scores).decode(),
            "draws": ["%" + re.sub(r"[%_\\]", r"\\\g<0>", canonical(draw).decode()) + "%" for draw in draws],
            "within": None if round_scores else _EVENTS_OF_A_DEAL,  # with no scores to go by, read less of each
        }
        for game_id, log in self._reader.read(wanted, "games/likely_copies")[0]:
            bodies = log.split("\n")
            other = read_setup(bodies[0])
            if (other.seats, other.options) == (setup.seats, setup.options):
                events = decode_events(rules_for(other, self._card_set), bodies)
                if canonical(play_of(events)) == canonical(play):
                    return str(game_id)
        return None


def _under(sheet: Sheet, rules_version: int) -> Sheet:
    return replace(sheet, game=replace(sheet.game, rules_version=rules_version))


def _as_written(moment: datetime | None) -> str | None:
    """A local time counts as it stands on the sheet, so that sending it with another `tz` makes no second game."""
    if moment is None:
        return None
    return clock.written(moment.replace(tzinfo=UTC) if isinstance(moment.tzinfo, ZoneInfo) else moment)


def _left_as_it_was(sheet: Sheet, draft: Draft, stored: _Stored) -> Iterator[str]:
    ended_at = sheet.ended_at()
    other_tags = not set(sheet.game.tags) <= set(stored.tags)
    other_time = ended_at is not None and [clock.written(ended_at)] != stored.times[-1:]
    if stored.voided:
        yield "The game was already here, and is void. Undo the voiding to have it count."
    if other_tags:
        yield "The game was already here, and keeps its own tags."
    if other_time:
        yield "The game was already here, and keeps its own date."
    if (other_tags or other_time) and not identifying_draws(play_of(draft.events)):
        yield "If this is another game, give its last move a `played_at` of its own."
