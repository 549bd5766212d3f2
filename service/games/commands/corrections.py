"""The request to mend entries of a table game. `domain/match/corrections.py` plays the game again."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta

from domain import strict_json
from domain.match import commands
from domain.match.corrections import Corrector, Edits, NewMove, ReplayRefused
from domain.match.events import Event
from domain.match.moves import SeatNumber
from domain.match.rules import Rules
from service.access.callers import Caller
from service.games.commands.correction_summary import CorrectionAnswer, compare
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler
from service.games.commands.moves import MoveBody, typed_move
from service.games.game import Game
from service.games.visibility import log_table_look
from service.problems import as_problem, bad_field
from service.shapes import Body, Reason
from service.store.database import Database

M = TypeVar("M")


class Edit(Body, Generic[M], omit_defaults=True):
    """One of `replace`, `insert_before` and `drop`. A move is given bare, or as `{seat, move}` where the seat differs.

    `waiver` is a reason for letting that move stand against the rules. Alone, it is for the move as it was entered.
    """

    version: commands.Version
    replace: M | None = None
    insert_before: M | None = None
    drop: bool = False
    waiver: Reason | None = None


class CorrectionBody(Body, Generic[M], omit_defaults=True):
    """With `waive_later`, a later move that the edits make illegal stands if it can, with `reason` as its waiver."""

    edits: Annotated[list[Edit[M]], Meta(min_length=1, max_length=100)]
    reason: Reason
    expected_version: commands.Version | None = None
    waive_later: bool = False


class _SeatsMove(Body):
    move: Any
    seat: SeatNumber | None = None
    waiver: Reason | None = None


class Correction(CommandHandler):
    needs_history = prepares = True

    def __init__(self, body: CorrectionBody[Any]) -> None:
        self.body = body
        self._first = min(edit.version for edit in body.edits)

    @property
    def expected_version(self) -> int | None:
        return self.body.expected_version

    def authorize(self, caller: Caller, game: Game) -> None:
        caller.require_referee("correct entries")
        self._caller = caller
        self.decisions = max(game.match.version - self._first, 0) + len(self.body.edits) + 1
        edits = self._edits = Edits(self.body.reason, self.body.waive_later)
        for index, edit in enumerate(self.body.edits):
            field = f"edits[{index}]"
            given = (edit.replace is not None) + (edit.insert_before is not None) + edit.drop
            if given > 1 or not (given or edit.waiver):
                raise bad_field(field, "give exactly one of `replace`, `insert_before` and `drop`")
            if edit.drop and edit.waiver:
                raise bad_field(field, "a move that is dropped takes no `waiver`")
            if edit.insert_before is not None:
                edits.inserts.setdefault(edit.version, []).append(
                    _new_move(game, edit.insert_before, edit.waiver, index)
                )
            elif edit.version in edits.changes or edit.version in edits.waivers:
                raise bad_field(field, "version {version} is replaced or dropped twice", version=edit.version)
            elif edit.waiver and not given:
                edits.waivers[edit.version] = edit.waiver
            else:
                edits.changes[edit.version] = None if edit.drop else _new_move(game, edit.replace, edit.waiver, index)

    async def prepare(self, database: Database, game: Game) -> None:
        match = game.match
        [(self._stored_texts,)] = await database.rows("log/texts_json", {"game": game.id})
        # Which later move fails, even in a dry run, can tell of any seat's hidden cards.
        if match.rules.setup.dealing == "table":
            await log_table_look(database, self._caller, match, range(match.rules.seats), over=match.over)

    def write(self, caller: Caller, draft: Draft) -> None:
        texts: dict[int, dict[str, str]] = {}
        for version, field, text in msgspec.json.decode(self._stored_texts):
            texts.setdefault(version, {})[field] = text
        draft.isolate()
        draft.dry_run = False  # a table game has no chance to stop at, and the draft is stored or not as before
        try:
            Corrector(draft, self._edits, caller.actor, texts).write()
        except ReplayRefused as refusal:
            raise as_problem(refusal, version=refusal.values["version"]) from None

    def report(self, rules: Rules[Any], history: Sequence[Event], events: Sequence[Event]) -> CorrectionAnswer[Any]:
        return compare(rules, history, events)


def _new_move(game: Game, given: Any, waiver: str | None, index: int) -> NewMove:
    try:
        wrapped = isinstance(given, dict) and "move" in given
        body = strict_json.convert(given, _SeatsMove) if wrapped else _SeatsMove(given)
        return NewMove(body.seat, typed_move(game, MoveBody(body.move)), body.waiver or waiver)
    except strict_json.Malformed as error:
        raise as_problem(error, index=index) from None
