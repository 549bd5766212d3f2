"""What a viewer sees of a board."""

from msgspec import Struct

from tablelog_bridge.auction import CallName, Contract
from tablelog_bridge.state import OpenClaim, TrickCard


class BridgeSeat(Struct):
    hand: list[str]  # `?` for each card that the viewer may not see


class BridgeTable(Struct):
    seats: list[BridgeSeat]
    calls: list[CallName]  # from the dealer's
    contract: Contract | None
    dummy: int | None  # once its hand is face up
    on_turn: int | None  # in the play, the hand that plays next
    trick: list[TrickCard]
    last_trick: list[TrickCard]
    tricks_won: tuple[int, int]  # by North and South, and by East and West
    claim: OpenClaim | None
