"""The commands that every game takes beside its moves."""

from typing import Annotated, Any

from msgspec import Meta

from domain.match import commands
from domain.match.commands import SEAT_COMMANDS, ControlCommand
from domain.match.decide import needs_history
from domain.match.moves import SeatNumber
from service.access.callers import Caller, derive_token, digest_of
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler, CommandResult
from service.games.commands.moves import acting_seat, shown_from
from service.games.game import Game
from service.problems import bad_field, forbidden
from service.shapes import Body, Reason


class CommandBody(Body, kw_only=True, omit_defaults=True):
    expected_version: commands.Version | None = None
    reason: Reason | None = None

    def command(self, caller: Caller) -> ControlCommand:
        raise NotImplementedError

    def asked_seat(self) -> int | None:
        return None


class SeatBody(CommandBody, kw_only=True):
    seat: SeatNumber | None = None

    def asked_seat(self) -> int | None:
        return self.seat


class UndoBody(SeatBody, kw_only=True):
    """The referee undoes at once. A seat, or a key that gives `seat`, makes a proposal."""

    to_version: commands.Version
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        alone = caller.is_referee and self.seat is None
        return commands.Undo(self.to_version) if alone else commands.ProposeUndo(self.to_version)


class VoteBody(SeatBody, kw_only=True):
    """A proposer withdraws by voting against, and so does the referee, with no `seat`."""

    accept: bool

    def on(self, proposal: int, caller: Caller) -> ControlCommand:
        withdraws = caller.is_referee and self.seat is None and not self.accept
        return commands.Withdraw(proposal) if withdraws else commands.Vote(proposal, self.accept)


class ResignBody(SeatBody):
    def command(self, caller: Caller) -> ControlCommand:
        return commands.Resign()


class HouseRulesBody(SeatBody, kw_only=True):
    changes: Annotated[dict[str, Any], Meta(min_length=1, max_length=20)]

    def command(self, caller: Caller) -> ControlCommand:
        return commands.ProposeHouseRules(self.changes)


class RemovalBody(CommandBody, kw_only=True):
    seat: SeatNumber
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.ProposeRemoval(self.seat)


class PauseBody(CommandBody):
    def command(self, caller: Caller) -> ControlCommand:
        return commands.Pause()


class ResumeBody(CommandBody):
    def command(self, caller: Caller) -> ControlCommand:
        return commands.Resume()


class RulingBody(CommandBody, kw_only=True):
    """`reason` is the ruling's text, and `version` the event that it is about."""

    version: commands.Version
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Rule(self.version)


class AdjustmentBody(CommandBody, kw_only=True):
    seat: SeatNumber
    points: commands.Points
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Adjust(self.seat, self.points)


class AbandonBody(CommandBody, kw_only=True):
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Abandon()


class FinishBody(CommandBody, kw_only=True):
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Finish()


class ForfeitBody(CommandBody, kw_only=True):
    seat: SeatNumber
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Forfeit(self.seat)


class ClaimBody(CommandBody, kw_only=True):
    """`seat` is the one that is overdue. A key or a scorekeeper gives `by`, the seat that claims."""

    seat: SeatNumber
    by: SeatNumber | None = None

    def command(self, caller: Caller) -> ControlCommand:
        if self.by is None and caller.is_referee:
            raise bad_field("by", "a key or a scorekeeper must say which seat claims")
        return commands.Claim(self.seat)

    def asked_seat(self) -> int | None:
        return self.by


class VoidBody(CommandBody, kw_only=True):
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Void()


class TokenBody(CommandBody, kw_only=True):
    holder: commands.Holder

    def command(self, caller: Caller) -> ControlCommand:
        return commands.ReplaceToken(self.holder)


class ControlHandler(CommandHandler):
    def __init__(self, command: ControlCommand, body: CommandBody) -> None:
        self.command, self.body = command, body
        self.needs_history = needs_history(command)
        self.seat: int | None = None

    @property
    def expected_version(self) -> int | None:
        return self.body.expected_version

    def authorize(self, caller: Caller, game: Game) -> int | None:
        if isinstance(self.command, SEAT_COMMANDS):
            self.seat = acting_seat(caller, game, self.body.asked_seat())
            if self.seat is None:
                raise bad_field("seat", "the scorekeeper must say which seat this is for")
            return shown_from(caller, self.seat)
        caller.require_referee("do this")
        if isinstance(self.command, commands.ReplaceToken) and caller.role == "referee":
            _check_referee_may_replace(caller, self.command.holder, game)
        return None

    def write(self, caller: Caller, draft: Draft) -> None:
        reason = self.body.reason
        event = draft.add(self.seat, self.command, caller.actor, {"reason": reason} if reason else None)
        if isinstance(self.command, commands.ReplaceToken):
            token = derive_token(caller, draft.game.secret, self.command.holder, event.version)
            draft.side_writes.tokens = {self.command.holder: digest_of(token)}


def _check_referee_may_replace(caller: Caller, holder: str, game: Game) -> None:
    # Whoever stole this token could lock the referee out, and a retry of the request could not get in.
    if holder == "referee" and caller.game is not None:
        raise forbidden("The referee's token cannot replace itself: that takes a key.")
    # With a seat's token the referee could read its hand with no look logged.
    if holder.startswith("seat:") and game.match.rules.hidden_cards:
        raise forbidden("In a game with hidden cards, only the app's key or an admin's replaces a seat's token.")


def replaced_token(caller: Caller, result: CommandResult, holder: str) -> str:
    return derive_token(caller, result.game.secret, holder, result.events[0].version)
