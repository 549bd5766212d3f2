"""What an Immunomon card can do. "The seat" is always the one whose turn it is."""

from typing import Annotated, Literal

from msgspec import Meta

from domain.cardsets.base import Slug
from domain.cardsets.effects import Amount, Count, Damage, Discard, Draw, Effect, Heal

DieFace = Annotated[int, Meta(ge=1, le=20)]


class DamageAll(Effect, tag="damage_all", frozen=True):
    """A player's card hits every enemy; a pathogen hits every seat."""

    amount: Amount


class DamageArmy(Effect, tag="damage_army", frozen=True):
    """The pathogen hits every card of the seat's army."""

    amount: Amount


class HealAll(Effect, tag="heal_all", frozen=True):
    """Every seat that is not defeated heals."""

    amount: Amount


class Fortify(Effect, tag="fortify", frozen=True):
    """The seat's HP and its full HP both rise."""

    amount: Amount


class Mend(Effect, tag="mend", frozen=True):
    """Damage comes off the target, a card of the seat's army."""

    amount: Amount


class Boost(Effect, tag="boost", frozen=True):
    """The cards of the seat's army that have an attack gain more until the turn ends."""

    amount: Amount
    trait: Slug | None = None


class Grow(Effect, tag="grow", frozen=True):
    """This card gains attack for good."""

    amount: Amount


class Tap(Effect, tag="tap", frozen=True):
    """The target, an enemy, is tapped and so does not attack this turn."""


class Untap(Effect, tag="untap", frozen=True):
    """The target, a card of the seat's army, untaps. It works on each card once a turn."""


class Suppress(Effect, tag="suppress", frozen=True):
    """The pathogen taps the cards of the seat's army."""

    trait: Slug | None = None


class Repel(Effect, tag="repel", frozen=True):
    """The target, an enemy, leaves the battlefield and is shuffled into the pathogen deck."""


class Search(Effect, tag="search", frozen=True):
    """The seat shows the target, a card of its deck, and takes it in hand. The deck is then shuffled."""

    trait: Slug | None = None


class Recycle(Effect, tag="recycle", frozen=True):
    """The seat's discarded cards are shuffled into its deck."""

    trait: Slug | None = None


class AddNumber(Effect, tag="add_number", frozen=True):
    """This face of the die becomes a pathogen number."""

    number: DieFace


class RemoveNumber(Effect, tag="remove_number", frozen=True):
    """The pathogen number that a card added last is one no longer."""


class Release(Effect, tag="release", frozen=True):
    """That many cards of the pathogen deck are played."""

    count: Count


class Infect(Effect, tag="infect", frozen=True):
    """The pathogen infects a cell or lab mouse of a defeated army, and gains that much attack."""

    amount: Amount


class Capture(Effect, tag="capture", frozen=True):
    """The strongest card of a defeated army goes over to the pathogens."""


AnyEffect = (
    Damage
    | DamageAll
    | DamageArmy
    | Heal
    | HealAll
    | Fortify
    | Mend
    | Draw
    | Discard
    | Boost
    | Grow
    | Tap
    | Untap
    | Suppress
    | Repel
    | Search
    | Recycle
    | AddNumber
    | RemoveNumber
    | Release
    | Infect
    | Capture
)

_EITHER_SIDE = (Damage, DamageAll, Heal, Discard, Grow, AddNumber, Release)
PLAYERS_EFFECTS: tuple[type[Effect], ...] = (
    *_EITHER_SIDE,
    *(HealAll, Fortify, Mend, Draw, Boost, Tap, Untap, Repel, Search, Recycle, RemoveNumber),
)
PATHOGENS_EFFECTS: tuple[type[Effect], ...] = (*_EITHER_SIDE, DamageArmy, Suppress, Infect, Capture)

# What the player of a card must point at. A pathogen's effects never ask.
Aim = Literal["enemy", "army", "deck"]
AIMS: dict[type[Effect], Aim] = {
    Damage: "enemy",
    Tap: "enemy",
    Repel: "enemy",
    Mend: "army",
    Untap: "army",
    Search: "deck",
}


def name_of(kind: type[Effect]) -> str:
    return str(kind.__struct_config__.tag)


def figure_of(kind: type[Effect]) -> str | None:
    """The name of the effect's one number, if it has one."""
    return next((field for field in kind.__struct_fields__ if field != "trait"), None)
