"""The control commands that are put to a vote."""

from typing import TYPE_CHECKING, Any

from domain.match.control import ControlCommand, Version
from domain.match.moves import SeatNumber
from domain.refusal import Refusal

if TYPE_CHECKING:
    from domain.match.match import Match
    from domain.match.procedure import ControlStep


class _Motion(ControlCommand, frozen=True):
    def enact(self, control: "ControlStep") -> None:
        """Every voter has accepted."""
        raise NotImplementedError

    def survives_play(self, match: "Match") -> bool:
        # A proposal to remove a seat stays open during play. Otherwise that seat could cancel it by moving.
        return True


class ProposeUndo(_Motion, tag="propose_undo", frozen=True):
    record_format = 1
    by_seat = needs_history = True
    to_version: Version

    def decide(self, control: "ControlStep") -> None:
        control.check_may_propose()
        control.check_seats_may_undo(self.to_version)
        control.propose(self, excused=control.seat)

    def enact(self, control: "ControlStep") -> None:
        control.rewind(self.to_version)

    def survives_play(self, match: "Match") -> bool:
        return False


class ProposeRemoval(_Motion, tag="propose_removal", frozen=True):
    record_format = 1
    target: SeatNumber

    def decide(self, control: "ControlStep") -> None:
        control.check_can_leave(self.target)
        control.propose(self, excused=self.target)

    def enact(self, control: "ControlStep") -> None:
        control.leave(self.target, "removed")


class ProposeForfeit(_Motion, tag="propose_forfeit", frozen=True):
    """What a `Forfeit` moves in a game that wants the players' consent. It is never given as a command."""

    targets: tuple[SeatNumber, ...]

    def enact(self, control: "ControlStep") -> None:
        for target in self.targets:
            if not control.match.over:
                control.leave(target, "forfeited")


class ProposeHouseRules(_Motion, tag="propose_house_rules", frozen=True):
    record_format = 1
    by_seat = True
    changes: dict[str, Any]

    def decide(self, control: "ControlStep") -> None:
        control.match.check_not_over()
        control.check_may_propose()
        control.rules.check_house_rules(control.state, self.changes)
        control.propose(self, excused=control.seat)

    def enact(self, control: "ControlStep") -> None:
        control.rules.adopt_house_rules(control.state, self.changes, control.step)
        control.advance()

    def survives_play(self, match: "Match") -> bool:
        try:
            match.rules.check_house_rules(match.state, self.changes)
        except Refusal:
            return False
        return True


Motion = ProposeUndo | ProposeRemoval | ProposeForfeit | ProposeHouseRules
