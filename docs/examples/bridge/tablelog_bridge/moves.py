"""The options and the moves. A card is played with the kernel's `PlayCard`."""

from typing import Annotated, Literal

from msgspec import Meta

from tablelog.game import Move, Options
from tablelog_bridge.auction import CallName, side_of

Vulnerability = Literal["none", "ns", "ew", "both"]


class BridgeOptions(Options, frozen=True, kw_only=True):
    per_deal = ("dealer", "vulnerable")
    dealer: Annotated[int, Meta(ge=0, le=3, description="The seat that calls first: 0 is North, 1 is East.")] = 0
    vulnerable: Vulnerability = "none"

    def is_vulnerable(self, seat: int) -> bool:
        return self.vulnerable in ("both", ("ns", "ew")[side_of(seat)])


class Call(Move, tag="call", frozen=True):
    """Bid, pass (`P`), double (`X`) or redouble (`XX`)."""

    call: CallName


class ClaimTricks(Move, tag="claim", frozen=True):
    """Offer to end the play, with declarer taking this many tricks in all."""

    free_fields = ("tricks",)
    tricks: Annotated[int, Meta(ge=0, le=13)]


class AcceptClaim(Move, tag="accept", frozen=True):
    """Agree to the other side's claim, which ends the board."""


class RejectClaim(Move, tag="reject", frozen=True):
    """Doubt the other side's claim, so that play goes on."""
