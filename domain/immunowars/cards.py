"""The cards of ImmunoWars, as data."""

from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from domain.cardsets.base import Card, Data, Slug, Title
from domain.cardsets.effects import Damage
from domain.immunowars.effects import Cancel, Cure, Effects, Immunity, Redirect, Stars, Transmission

Kind = Literal[
    "bacteria", "virus", "consumable", "usable", "vaccine", "equipment", "immunocard", "action", "trap", "event"
]
Aim = Literal["self", "opponent", "anyone", "opponents", "everyone"]
Need = Literal["a_card_to_answer", "an_infection"]
Price = Annotated[int, Meta(ge=0, le=99)]

INFECTIONS = frozenset({"bacteria", "virus"})
EQUIPPED = frozenset({"vaccine", "equipment", "immunocard"})
ACTIVATED = frozenset({"immunocard", "equipment"})
PLAYED = frozenset({"consumable", "usable", "action"})
SPRUNG = frozenset({"trap", "event"})  # never held: they act as they are drawn
FIXED_AIMS: dict[str, Aim] = {
    "bacteria": "opponent",
    "virus": "opponent",
    "consumable": "self",
    "usable": "anyone",
    "trap": "self",
    "event": "everyone",
}
MAX_ABILITIES = 4


class ImmunoWarsAbility(Data, frozen=True, kw_only=True, dict=True):
    """`effects` land at once, but an infection's at its first Countdown. With timers, `per_turn` land at every one."""

    name: Title
    atp: Price = 0
    aim: Aim | None = None  # for Action Cards, Immunocards and Equipment; `self` if left out
    timers: Annotated[int, Meta(ge=0, le=20)] = 0
    chronic: bool = False
    effects: Effects = ()
    per_turn: Effects = ()
    heavy_up_to: Annotated[int, Meta(ge=0, le=5)] = 0  # a roll this low gives the heavy effects instead
    heavy_effects: Effects = ()
    heavy_per_turn: Effects = ()
    own_effects: Effects = ()  # these fall on the card's player, whomever it aims at
    discard_after_use: bool = False

    @cached_property
    def lasts(self) -> bool:
        return bool(self.timers) or self.chronic

    @cached_property
    def damages(self) -> tuple[int, ...]:
        """What it deals once and each turn, and then the same with heavy symptoms."""
        lists = (self.effects, self.per_turn, self.heavy_effects, self.heavy_per_turn)
        return tuple(sum(effect.amount for effect in each if isinstance(effect, Damage)) for each in lists)

    def once(self, heavy: bool) -> Effects:
        return self.heavy_effects if heavy else self.effects

    def each_turn(self, heavy: bool) -> Effects:
        return self.heavy_per_turn if heavy else self.per_turn


class Use(Struct, frozen=True):
    """What decides whether an ability can be used."""

    number: int
    ability: ImmunoWarsAbility
    aim: Aim
    takes_target: bool
    need: Need | None  # of one that does nothing but answer or cure


class ImmunoWarsCard(Card, frozen=True, kw_only=True, dict=True):
    type: Kind
    sale_atp: Price = 0  # 0 for a card with no sale value
    transmission: Transmission | None = None
    biohazard: Stars = 0
    severity: Stars = 0
    localisation: Slug | None = None  # flavour only
    armour: Annotated[int, Meta(ge=0, le=20)] = 0
    body_part: Slug | None = None
    stacks: bool = False  # it may share its body part with other Equipment
    passive: Effects = ()
    abilities: Annotated[tuple[ImmunoWarsAbility, ...], Meta(max_length=MAX_ABILITIES)] = ()

    def aim(self, ability: int) -> Aim:
        return FIXED_AIMS.get(self.type) or self.abilities[ability].aim or "self"

    def is_cured_by(self, bacteria: int, virus: int) -> bool:
        """Of an infection. A cure gives the highest severity that it treats of each kind."""
        return self.severity <= (virus if self.type == "virus" else bacteria)

    def stops(self, infection: str) -> bool:
        return any(isinstance(effect, Immunity) and infection in effect.infections for effect in self.passive)

    @cached_property
    def uses(self) -> tuple[Use, ...]:
        aims = map(self.aim, range(len(self.abilities)))
        return tuple(
            Use(n, self.abilities[n], aim, aim in ("opponent", "anyone"), self._need(n)) for n, aim in enumerate(aims)
        )

    def _need(self, number: int) -> Need | None:
        ability = self.abilities[number]
        if ability.lasts or self.manual or ability.own_effects or ability.heavy_up_to:
            return None
        if all(isinstance(effect, Cancel | Redirect) for effect in ability.effects):
            return "a_card_to_answer"
        cures = all(isinstance(effect, Cure) for effect in ability.effects)
        return "an_infection" if cures and self.aim(number) not in ("opponents", "everyone") else None


Cards = dict[str, ImmunoWarsCard]
