"""`via` says how cards came to a seat: `pack`, `discard`, or the power card that brought them."""

from typing import Literal

from domain.domination.cards import Suit
from domain.match.facts import Fact


class RoundOpened(Fact, tag="round_began", frozen=True):
    round: int


class Carried(Fact, tag="carried", frozen=True):
    """The seat starts the round that has just begun with these cards."""

    seat: int
    suit: Suit
    cards: tuple[str, ...]


class DrawBegan(Fact, tag="draw_began", frozen=True):
    seat: int
    count: int
    via: str


class PowerGained(Fact, tag="power_gained", frozen=True):
    seat: int
    card: str
    dealt: bool  # so it is compulsory


class Stolen(Fact, tag="stolen", frozen=True):
    seat: int
    target: int
    suit: Suit
    cards: tuple[str, ...]
    via: str
    protected: int  # how many cards of that pile a Jack kept out of reach


class PowerEnded(Fact, tag="power_ended", frozen=True):
    seat: int
    card: str
    outcome: Literal["used", "declined", "no_target"]
    gained: int  # cards, kept or not; a King or Ace can gain one and then end in either of the last two ways
    dealt: bool


class Kept(Fact, tag="kept", frozen=True):
    seat: int
    suit: Suit
    cards: tuple[str, ...]
    via: str


class Discarded(Fact, tag="discarded", frozen=True):
    seat: int
    suit: Suit
    cards: tuple[str, ...]
    via: str
    offered: bool  # to the next seat, unless a later discard covers it


class PileGivenUp(Fact, tag="pile_given_up", frozen=True):
    seat: int
    suit: Suit
    cards: tuple[str, ...]


class Protected(Fact, tag="protected", frozen=True):
    seat: int
    suit: Suit
    count: int  # the Jack and all beneath it


class PutUnderJack(Fact, tag="put_under_jack", frozen=True):
    """The card that was just dealt goes beneath the Jack of its suit, which was dealt before it."""

    seat: int
    suit: Suit
    card: str
    count: int  # the Jack and all beneath it


class SuitScored(Fact, tag="suit_scored", frozen=True):
    round: int
    suit: Suit
    leaders: tuple[int, ...]  # none if nobody holds the suit
    points: int  # for each leader
    counts: tuple[int, ...]  # per seat, its cards of the suit
    protected: tuple[int, ...]  # per seat, how many of those a Jack protects
    carried: tuple[int, ...]  # per seat, how many of the suit it carried into this round


class CarryEarned(Fact, tag="carry_earned", frozen=True):
    seat: int
    suit: Suit
    count: int
