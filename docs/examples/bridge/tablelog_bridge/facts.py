"""What can happen on a board, beside the kernel's facts of dealing, playing a card and showing a hand."""

from typing import Literal

from tablelog.game import Fact
from tablelog_bridge.auction import CallName, Contract


class Called(Fact, tag="called", frozen=True):
    seat: int
    call: CallName


class PassedOut(Fact, tag="passed_out", frozen=True):
    pass


class ContractReached(Fact, tag="contract_reached", frozen=True):
    declarer: int
    level: int
    strain: str
    doubled: Literal["", "X", "XX"]

    @property
    def contract(self) -> Contract:
        return Contract(self.declarer, self.level, self.strain, self.doubled)


class TrickWon(Fact, tag="trick_won", frozen=True):
    seat: int
    trick: int  # counted from 1


class Claimed(Fact, tag="claimed", frozen=True):
    seat: int
    tricks: int


class ClaimAnswered(Fact, tag="claim_answered", frozen=True):
    seat: int
    accepted: bool


class PlayEnded(Fact, tag="play_ended", frozen=True):
    declarer: int
    tricks: int  # declarer's, with those of an accepted claim
    over: int  # beyond the contract; below zero if it failed
