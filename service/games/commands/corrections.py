"""Mending entries of a table game. Play goes back to before the first, and the rest is played again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from domain import strict_json
from domain.match import commands
from domain.match.chance import pile_owner
from domain.match.events import Event, is_play
from domain.match.facts import Drawn, Proposed
from domain.match.moves import CardMove, Move, Reveal, SeatNumber
from domain.match.play import respell_cards
from domain.match.rules import Rules
from domain.match.views import to_act
from domain.match.waivers import waived_codes
from domain.refusal import Refusal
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
_ENTRIES = ("move", "resign", "forfeit", "claim", "finish")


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


class _Entry(Struct):
    seat: int | None
    move: Move
    waiver: str | None


class _Rename(Struct):
    """Two cards change names for the rest of a round, for one seat or, from a shared pile, for all."""

    old: str
    new: str
    seat: int | None
    round: int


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
        self._inserts: dict[int, list[_Entry]] = {}
        self._changes: dict[int, _Entry | None] = {}  # None drops the entry
        self._waivers: dict[int, str] = {}  # for entries that stay as they are
        for index, edit in enumerate(self.body.edits):
            field = f"edits[{index}]"
            given = (edit.replace is not None) + (edit.insert_before is not None) + edit.drop
            if given > 1 or not (given or edit.waiver):
                raise bad_field(field, "give exactly one of `replace`, `insert_before` and `drop`")
            if edit.drop and edit.waiver:
                raise bad_field(field, "a move that is dropped takes no `waiver`")
            if edit.insert_before is not None:
                self._inserts.setdefault(edit.version, []).append(_entry(game, edit.insert_before, edit.waiver, index))
            elif edit.version in self._changes or edit.version in self._waivers:
                raise bad_field(field, f"version {edit.version} is replaced or dropped twice")
            elif edit.waiver and not given:
                self._waivers[edit.version] = edit.waiver
            else:
                self._changes[edit.version] = None if edit.drop else _entry(game, edit.replace, edit.waiver, index)

    async def prepare(self, database: Database, game: Game) -> None:
        match = game.match
        [(self._stored_texts,)] = await database.rows("log/texts_json", {"game": game.id})
        # Which later move fails, even in a dry run, can tell of any seat's hidden cards.
        if match.rules.setup.dealing == "table":
            await log_table_look(database, self._caller, match, range(match.rules.seats), over=match.over)

    def write(self, caller: Caller, draft: Draft) -> None:
        void = draft.match.proceedings.void
        later = [e for e in draft.history[self._first - 1 :] if is_play(e.facts) and e.version not in void]
        editable = {event.version for event in later if event.type in _ENTRIES}
        for edit in self.body.edits:
            if edit.version not in editable:
                raise Refusal(
                    "not_an_entry", f"Version {edit.version} is not a move that stands, so it cannot be mended."
                )
            if edit.version in self._waivers and draft.history[edit.version - 1].type != "move":
                raise Refusal("not_an_entry", f"Version {edit.version} is not a move, so it takes no waiver.")
        self._texts: dict[int, dict[str, str]] = {}
        for version, field, text in msgspec.json.decode(self._stored_texts):
            self._texts.setdefault(version, {})[field] = text
        draft.isolate()
        draft.dry_run = False  # a table game has no chance to stop at, and the draft is stored or not as before
        paused = draft.match.proceedings.paused
        draft.add(None, commands.Correct(self._first - 1), caller.actor, {"reason": self.body.reason})
        if paused:
            draft.add(None, commands.Resume(), caller.actor)
        self._renames: list[_Rename] = []
        for event in later:
            try:
                self._play_again(caller, draft, event)
            except Refusal as refusal:
                edited = event.version in self._changes or event.version in self._inserts
                what = "The edit at" if edited else "With these edits, the move at"
                refusal.detail = f"{what} version {event.version} does not work. {refusal.detail}"
                raise as_problem(refusal, version=event.version) from None
        if paused and not draft.match.over:
            draft.add(None, commands.Pause(), caller.actor)

    def report(self, rules: Rules[Any], history: Sequence[Event], events: Sequence[Event]) -> CorrectionAnswer[Any]:
        return compare(rules, history, events)

    def _play_again(self, caller: Caller, draft: Draft, event: Event) -> None:
        for entry in self._inserts.get(event.version, ()):
            seat = entry.seat if entry.seat is not None else next(iter(to_act(draft.match)), 0)
            texts = {"reason": entry.waiver} if entry.waiver else None
            draft.add(seat, entry.move, caller.actor, texts, recorded_at=event.recorded_at, waiver=bool(entry.waiver))
        if event.version in self._changes:
            if (change := self._changes[event.version]) is not None:
                move = respell_cards(draft.match.rules, change.move)
                self._renames += _renames(event, move, len(draft.match.state.round_scores))
                mover = event.seat if change.seat is None else change.seat
                self._set_waiver(event.version, change.waiver)
                self._repeat(draft, replace(event, seat=mover, move=move, actor=caller.actor), bool(change.waiver))
        elif isinstance(event.move, Move) and event.version in self._waivers:
            self._let_stand(caller, draft, event, event.move, self._waivers[event.version])
        elif isinstance(event.move, Move):
            try:
                self._repeat_renamed(draft, event, event.move, waiver=self._keeps_waiver(event))
            except Refusal:
                if not self.body.waive_later:
                    raise
                self._let_stand(caller, draft, event, event.move, self.body.reason)
        elif isinstance(event.move, commands.Vote):
            self._vote_again(draft, event.move.proposal, event.version)
        elif isinstance(event.move, commands.Forfeit) and draft.match.rules.removal_needs_consent:
            self._vote_again(draft, event.version, event.version)
        else:
            self._repeat(draft, event)

    def _let_stand(self, caller: Caller, draft: Draft, event: Event, move: Move, reason: str) -> None:
        self._set_waiver(event.version, reason)
        self._repeat_renamed(draft, replace(event, actor=caller.actor), move, waiver=True)

    def _set_waiver(self, version: int, reason: str | None) -> None:
        texts = self._texts.setdefault(version, {})
        texts.pop("reason", None)
        if reason:
            texts["reason"] = reason

    def _keeps_waiver(self, event: Event) -> bool:
        if waived := bool(waived_codes(event)):
            self._texts.setdefault(event.version, {}).setdefault("reason", "The reason was erased.")
        return waived

    def _repeat(self, draft: Draft, event: Event, waiver: bool = False) -> None:
        texts, played_at, recorded_at = self._texts.get(event.version), event.played_at, event.recorded_at
        draft.add(event.seat, event.move, event.actor, texts, played_at, event.version, recorded_at, waiver=waiver)

    def _repeat_renamed(self, draft: Draft, event: Event, move: Move, *, waiver: bool) -> None:
        """A move that works as it was entered stays so: it may mean another copy of the card."""
        try:
            self._repeat(draft, event, waiver)
        except Refusal:
            names: dict[str, str] = {}
            for rename in self._renames:
                if rename.seat in (None, event.seat) and rename.round == len(draft.match.state.round_scores):
                    names[rename.old] = rename.new
                    names.setdefault(rename.new, rename.old)  # a pile holds the same cards, so they change places
            renamed = move.map_cards(lambda card: names.get(card, card))
            if renamed == move:
                raise
            self._repeat(draft, replace(event, move=renamed), waiver)

    def _vote_again(self, draft: Draft, proposal: int, last: int) -> None:
        """A vote that changed the table needs its proposal and the other votes before it."""
        proposing = draft.history[proposal - 1]
        motion = next(fact.motion for fact in proposing.facts if isinstance(fact, Proposed))
        if isinstance(motion, commands.ProposeForfeit):
            for target in motion.targets:
                self._repeat(draft, replace(proposing, move=commands.Forfeit(target)))
        else:
            self._repeat(draft, proposing)
        number = draft.match.version
        for event in draft.history[proposal:last]:
            if isinstance(event.move, commands.Vote) and event.move.proposal == proposal:
                self._repeat(draft, replace(event, move=commands.Vote(number, True)))


def _entry(game: Game, given: Any, waiver: str | None, index: int) -> _Entry:
    try:
        wrapped = isinstance(given, dict) and "move" in given
        body = strict_json.convert(given, _SeatsMove) if wrapped else _SeatsMove(given)
        return _Entry(body.seat, typed_move(game, MoveBody(body.move)), body.waiver or waiver)
    except strict_json.Malformed as error:
        raise as_problem(error, index=index) from None


def _renames(event: Event, mended: Move, round_number: int) -> Iterator[_Rename]:
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    seat = event.seat
    if isinstance(event.move, Reveal) and isinstance(mended, Reveal):
        before, after = event.move.cards, mended.cards
        seat = pile_owner(next(fact.pile for fact in event.facts if isinstance(fact, Drawn)))
    elif isinstance(event.move, CardMove) and isinstance(mended, CardMove):
        before, after = [event.move.card], [mended.card]
    gone, came = Counter(before) - Counter(after), Counter(after) - Counter(before)
    for old, new in zip(gone.elements(), came.elements(), strict=False):
        yield _Rename(old, new, seat, round_number)
