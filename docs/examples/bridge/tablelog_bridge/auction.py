"""The calls, which of them may come next, and the contract that they end in."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from tablelog.game import Refusal

# fmt: off
Bid = Literal[
    "1C", "1D", "1H", "1S", "1N", "2C", "2D", "2H", "2S", "2N", "3C", "3D", "3H", "3S", "3N",
    "4C", "4D", "4H", "4S", "4N", "5C", "5D", "5H", "5S", "5N", "6C", "6D", "6H", "6S", "6N",
    "7C", "7D", "7H", "7S", "7N",
]
# fmt: on
CallName = Literal[Bid, "P", "X", "XX"]

BIDS: tuple[Bid, ...] = get_args(Bid)  # from the lowest
NO_TRUMP = "N"
BOOK = 6  # a bid's level counts the tricks beyond these
SEATS = 4


class Contract(Struct, frozen=True):
    declarer: int
    level: int
    strain: str  # `C`, `D`, `H`, `S`, or `N` for no trump
    doubled: Literal["", "X", "XX"]

    @property
    def dummy(self) -> int:
        return partner_of(self.declarer)

    @property
    def tricks_needed(self) -> int:
        return BOOK + self.level


def side_of(seat: int) -> int:
    """0 for North and South, 1 for East and West."""
    return seat % 2


def partner_of(seat: int) -> int:
    return (seat + 2) % SEATS


def left_of(seat: int) -> int:
    return (seat + 1) % SEATS


def last_bid(calls: Sequence[CallName]) -> Bid | None:
    return next((call for call in reversed(calls) if call not in ("P", "X", "XX")), None)


def legal_calls(calls: Sequence[CallName]) -> list[CallName]:
    """A pass, then the double or redouble if there is one, then each sufficient bid from the lowest."""
    highest = last_bid(calls)
    if highest is None:
        return ["P", *BIDS]
    passes = next(count for count, call in enumerate(reversed(calls)) if call != "P")
    standing, by_opponent = calls[-1 - passes], passes != 1
    legal: list[CallName] = ["P"]
    if by_opponent and standing != "XX":
        legal.append("XX" if standing == "X" else "X")
    return [*legal, *BIDS[BIDS.index(highest) + 1 :]]


def check_call(calls: Sequence[CallName], call: CallName) -> None:
    if call in legal_calls(calls):
        return
    if call == "X":
        raise Refusal("double_not_allowed", "Only an opponent's bid can be doubled, with nothing but passes after it.")
    if call == "XX":
        raise Refusal(
            "redouble_not_allowed", "Only an opponent's double can be redoubled, with nothing but passes after it."
        )
    raise Refusal(
        "insufficient_bid", "{call} is not higher than the last bid, {last}.", call=call, last=last_bid(calls)
    )


def is_over(calls: Sequence[CallName]) -> bool:
    """Three passes end the auction once every seat has called."""
    return len(calls) >= SEATS and all(call == "P" for call in calls[-3:])


def contract_of(calls: Sequence[CallName], dealer: int) -> Contract | None:
    """None if nobody bid. Declarer is the partner who first named the strain of the last bid."""
    bid = last_bid(calls)
    if bid is None:
        return None
    place = calls.index(bid)
    first = next(at for at in range(place % 2, place + 1, 2) if calls[at] in BIDS and calls[at][1] == bid[1])
    doubled: Literal["", "X", "XX"] = "XX" if "XX" in calls[place:] else "X" if "X" in calls[place:] else ""
    return Contract((dealer + first) % SEATS, int(bid[0]), bid[1], doubled)
