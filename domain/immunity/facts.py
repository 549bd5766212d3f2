from msgspec import field

from domain.immunity.moves import Source
from domain.match.facts import Fact


class RoundBegan(Fact, tag="round_began", frozen=True):
    round: int


class Played(Fact, tag="played", frozen=True):
    seat: int
    card: str
    source: Source = field(name="from")
    target: int
    camp: int
    sideways: bool
    points: int


class Wasted(Fact, tag="wasted", frozen=True):
    seat: int
    card: str


class ImmunityGained(Fact, tag="immunity_gained", frozen=True):
    seat: int


class ImmunityLost(Fact, tag="immunity_lost", frozen=True):
    seat: int


class TurnEnded(Fact, tag="turn_ended", frozen=True):
    seat: int
    immune: tuple[int, ...]  # the seats that are immune at this moment
