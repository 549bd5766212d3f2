from itertools import count

from msgspec import Struct

from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.facts import Cause, Due, Phase
from domain.immunomon.options import MAX_FIGURE, ImmunomonOptions
from domain.match.state import State, instance_of

PATHOGENS = "pathogens"

Cards = dict[str, ImmunomonCard]


def deck_of(seat: int) -> str:
    return f"deck/{seat}"


class Unit(Struct):
    """A card on the battlefield."""

    name: str
    card: str
    owner: int | None  # None for a pathogen
    enemy: bool  # a pathogen, or a captured card
    tapped: bool
    hp: int
    attack: int
    boost: int = 0  # until the turn ends
    untapped_by_card: bool = False  # this turn
    attacked: bool = False  # this turn, without tapping
    infected: bool = False
    defender: str = ""  # the card that takes this enemy's attack this turn

    @property
    def power(self) -> int:
        power = self.attack + self.boost
        return power if power < MAX_FIGURE else MAX_FIGURE

    @property
    def captured(self) -> bool:
        return self.enemy and self.owner is not None


class Area(Struct):
    hp: int
    full_hp: int
    deck: str | None = None
    number: int | None = None
    hand: list[str] = []  # `?` for each card that a real table has not named
    discards: list[str] = []


class Debt(Struct):
    seat: int
    what: Due
    count: int
    cause: Cause
    card: str
    unit: str


class ImmunomonState(State, kw_only=True):
    options: ImmunomonOptions
    areas: list[Area]
    phase: Phase = "decks"
    roll: int | None = None
    units: dict[str, Unit] = {}  # by name, in the order they came
    debts: list[Debt] = []
    added_numbers: list[int] = []
    beaten: list[str] = []  # the pathogens that are out for good
    to_shuffle: dict[str, list[str]] = {}  # each pile that the shuffle phase owes, and the cards that go in
    offensive_turn: int | None = None

    def army(self, seat: int) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.owner == seat and not unit.enemy]

    def enemies(self) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.enemy]

    def is_fighting(self, seat: int) -> bool:
        return self.areas[seat].hp > 0 and seat not in self.left

    def health(self) -> list[int]:
        """A seat that has left has none, or leaving early would outscore the winners."""
        return [0 if seat in self.left else area.hp for seat, area in enumerate(self.areas)]

    def fighting(self) -> list[int]:
        return [seat for seat, area in enumerate(self.areas) if area.hp > 0 and seat not in self.left]

    def pathogen_numbers(self) -> list[int]:
        return sorted({*(self.options.pathogen_numbers or ()), *self.added_numbers})

    def free_name(self, card: str) -> str:
        return next(name for copy in count(1) if (name := instance_of(card, copy)) not in self.units)
