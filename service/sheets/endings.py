"""The referee's rows of a sheet: a forfeit, a call of time, a voiding."""

from typing import Any

from domain import strict_json
from domain.match import commands
from domain.match.events import tag_of
from domain.match.moves import Command
from domain.match.rules import Rules
from service.games.commands.draft import Draft
from service.games.commands.moves import MoveBody, written_time
from service.problems import bad_field
from service.shapes import Reason


class ForfeitRow(Command, tag="forfeit", frozen=True):
    reason: str


class FinishRow(Command, tag="finish", frozen=True):
    reason: str


class VoidRow(Command, tag="void", frozen=True):
    reason: str


REFEREES_ROWS = (ForfeitRow, FinishRow, VoidRow)


def kernel_rows(game: type[Rules[Any]]) -> dict[str, type[Command]]:
    """The rows that are no moves, by their `type`. One whose tag is a move of this game takes a prefix."""
    moves = set(map(tag_of, game.move_types))
    return {
        ("tablelog_" if tag_of(row) in moves else "") + tag_of(row): row for row in (commands.Resign, *REFEREES_ROWS)
    }


def add_referees_row(draft: Draft, actor: str, row: type[Command], body: MoveBody[Any]) -> None:
    given = body.move.get("reason") or body.waiver
    if given is None:
        raise bad_field("reason", f"a row of type {tag_of(row)} must say why, in a column `reason`")
    texts = {"reason": strict_json.convert(given, Reason, within="reason")}
    if body.client_id:
        texts["client_id"] = body.client_id
    command: Command = commands.Finish() if row is FinishRow else commands.Void()
    if row is ForfeitRow:
        if body.seat is None:
            raise bad_field("seat", "say who forfeits")
        command = commands.Forfeit(body.seat)
    draft.add(None, command, actor, texts, written_time(body))


def consent_to_forfeits(draft: Draft, actor: str, body: MoveBody[Any]) -> None:
    """Where a forfeit needs consent, the sheet's row says that the table gave it."""
    for number, proposal in list(draft.match.proceedings.proposals.items()):
        for seat in proposal.waiting.copy():
            draft.add(seat, commands.Vote(number, True), actor, played_at=written_time(body))
