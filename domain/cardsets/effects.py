"""The effects that mean the same in every game. Each game adds its own, and says whom an effect falls on."""

from typing import Annotated

from msgspec import Meta

from domain.cardsets.base import Data

Amount = Annotated[int, Meta(ge=1, le=100_000)]
Count = Annotated[int, Meta(ge=1, le=10)]


class Effect(Data, tag_field="do", frozen=True):
    """Fields are whole numbers, booleans, words or lists of words, so that an effect fits a CSV cell.

    No effect holds another, which is why no card can loop.
    """


class Damage(Effect, tag="damage", frozen=True):
    amount: Amount


class Heal(Effect, tag="heal", frozen=True):
    amount: Amount


class Draw(Effect, tag="draw", frozen=True):
    count: Count


class Discard(Effect, tag="discard", frozen=True):
    """The seat chooses that many cards of its hand, or as many as it has, and discards them."""

    count: Count
