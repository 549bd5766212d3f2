"""All that an ImmunoWars card can do. An instant effect happens to a seat; a lasting one holds while its card does."""

from typing import Annotated, Literal

from msgspec import Meta

from domain.cardsets.base import Slug
from domain.cardsets.effects import Amount, Count, Damage, Discard, Draw, Effect, Heal

Transmission = Literal["airborne", "std", "mosquito", "foodborne", "bloodborne", "zoonosis"]
Stars = Annotated[int, Meta(ge=0, le=3)]


class GainAtp(Effect, tag="gain_atp", frozen=True):
    amount: Amount


class LoseAtp(Effect, tag="lose_atp", frozen=True):
    amount: Amount


class Cure(Effect, tag="cure", frozen=True):
    """Clear the seat's timers from `count` infections. Each kind gives the highest severity that it treats."""

    bacteria: Stars = 0
    virus: Stars = 0
    count: Count = 1


class Prolong(Effect, tag="prolong", frozen=True):
    """Add timers to one of the seat's infections that is not chronic."""

    count: Count


class Shorten(Effect, tag="shorten", frozen=True):
    """Take timers from one of the seat's infections that is not chronic, without its effects."""

    count: Count


class BreakEquipment(Effect, tag="break_equipment", frozen=True):
    count: Count = 1


class Peek(Effect, tag="peek", frozen=True):
    """The seat looks at the top card of a deck of its choice."""


class ExtraActions(Effect, tag="extra_actions", frozen=True):
    """Only a seat in its own Tactical Phase gains them."""

    count: Count


class Dispel(Effect, tag="dispel", frozen=True):
    """Clear the seat's timers from every card that is not an infection."""


class Cancel(Effect, tag="cancel", frozen=True):
    """The card that this one answers does nothing more to this one's player."""


class Redirect(Effect, tag="redirect", frozen=True):
    """What the answered card was about to do to this one's player, it does to the seat that this one is aimed at."""


class Lasting(Effect, frozen=True):
    pass


class AwakeningAtp(Lasting, tag="awakening_atp", frozen=True):
    amount: Amount


class RollModifier(Lasting, tag="roll_modifier", frozen=True):
    """Added to the seat's rolls for infections that spread in these ways; with none listed, to all its rolls."""

    amount: Annotated[int, Meta(ge=-5, le=5)]
    transmission: Annotated[tuple[Transmission, ...], Meta(max_length=6)] = ()


class BlockConsumables(Lasting, tag="block_consumables", frozen=True):
    pass


class FewerActions(Lasting, tag="fewer_actions", frozen=True):
    """Counted at Awakening. A seat always has at least one action."""

    count: Count


class Immunity(Lasting, tag="immunity", frozen=True):
    """A vaccine stops the infections with these ids."""

    infections: Annotated[tuple[Slug, ...], Meta(min_length=1, max_length=40)]


ImmunoWarsEffect = (
    Damage
    | Heal
    | Draw
    | Discard
    | GainAtp
    | LoseAtp
    | Cure
    | Prolong
    | Shorten
    | BreakEquipment
    | Peek
    | ExtraActions
    | Dispel
    | Cancel
    | Redirect
    | AwakeningAtp
    | RollModifier
    | BlockConsumables
    | FewerActions
    | Immunity
)
Effects = Annotated[tuple[ImmunoWarsEffect, ...], Meta(max_length=6)]

Instant = Literal[
    "damage",
    "heal",
    "draw",
    "discard",
    "gain_atp",
    "lose_atp",
    "cure",
    "prolong",
    "shorten",
    "break_equipment",
    "peek",
    "extra_actions",
]
NotEntered = Literal["dispel", "cancel", "redirect"]  # instant too, but a manual card cannot enter them
