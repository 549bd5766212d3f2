"""A sheet's game, with what tells it from others.

A finished sheet gets its id from its content, however it was typed, so sending it again stores nothing.
Unfinished ones can be alike, so each is a game of its own.
"""

import hmac
import pickle
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import md5, sha256
from typing import Any
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.events import canonical
from domain.match.facts import Drawn, Fact
from domain.match.moves import UNNAMED
from domain.names import plain_name
from projections.duplicates import CARDS_THAT_IDENTIFY, play_of
from service import clock
from service.access.callers import Caller
from service.games.commands.creation import NewGame, issue_tokens
from service.games.commands.draft import Draft
from service.sheets.abilities import notes_on_numbers
from service.sheets.enter import enter_sheet
from service.sheets.sheet import Report, Sheet

_DRAWS_IN_KEY = 100


class PackedSheet(Struct):
    """A sheet on its way from one task to the next. The server looks up what it names, and never opens its moves."""

    game: NewGame
    report: Report
    date: datetime | None
    ended_at: datetime | None
    pickled: bytes

    @classmethod
    def of(cls, sheet: Sheet) -> "PackedSheet":
        return cls(sheet.game, sheet.report, sheet.date, sheet.ended_at(), pickle.dumps(sheet))

    def unpack(self) -> Sheet:
        sheet: Sheet = pickle.loads(self.pickled)
        return sheet


class PlayedSheet(Struct):
    """`deal` is None if the game has too few named cards to be told by them."""

    draft: Draft
    deal: str | None
    play: bytes
    notes: list[str] = []


def play_sheet(
    packed: PackedSheet, game: NewGame, card_set: CardSet | None, caller: Caller, app: str, which: list[str]
) -> PlayedSheet:
    """A task. `game` is the sheet's, with the players that its names mean.

    Tags tell games apart only where nothing else can: two walkovers with no date.
    """
    sheet, typed = replace(packed.unpack(), game=game), packed.game
    draft = enter_sheet(sheet, card_set, str(uuid4()), app, caller.actor)
    if draft.match.over:
        players = [plain_name(p) if isinstance(p, str) else [p.id, p.name] for p in typed.players]
        tags = [] if packed.ended_at or deal_key(draft) else sorted(set(typed.tags))
        more = draft.match.rules.setup.rules_version, as_written(packed.ended_at), tags, *sorted(set(which))
        draft = enter_sheet(sheet, card_set, content_id(caller, draft, players, *more), app, caller.actor)
    notes = notes_on_numbers(draft.match.rules, sheet)
    return replace(ready_to_store(draft, caller), notes=notes)


def content_id(caller: Caller, draft: Draft, players: Any, *more: Any) -> str:
    setup, moves = draft.match.rules.setup, [(event.seat, event.move) for event in draft.events[1:]]
    content = canonical([setup.game, setup.options, setup.card_set, players, moves, *more])
    identity = hmac.digest(caller.proof, content, "sha256")  # keyed, as it covers names
    return str(UUID(bytes=identity[:16], version=4))


def ready_to_store(draft: Draft, caller: Caller) -> PlayedSheet:
    deal, play = deal_key(draft), play_of(draft.events)
    issue_tokens(caller, draft)
    draft.pack(to_store=True)
    return PlayedSheet(draft, deal, play_digest(play))


def deal_key(draft: Draft) -> str | None:
    """What the SQL function of this name gives for a sheet's game, or None if too few of its cards are named."""
    draws = [fact for event in draft.events for fact in event.facts if type(fact) is Drawn]
    if sum(draw.card != UNNAMED for draw in draws) < CARDS_THAT_IDENTIFY:
        return None
    listed = sorted(f"{draw.seat} {draw.card}" for draw in draws[:_DRAWS_IN_KEY])
    return md5(",".join(listed).encode(), usedforsecurity=False).hexdigest()


def play_digest(play: Sequence[Fact]) -> bytes:
    return sha256(canonical(play)).digest()


def as_written(moment: datetime | None) -> str | None:
    """A local time counts as it stands on the sheet, so that sending it with another `tz` makes no second game."""
    if moment is None:
        return None
    return clock.written(moment.replace(tzinfo=UTC) if isinstance(moment.tzinfo, ZoneInfo) else moment)
