"""What can be asked of a game: the base of every game's moves, and the reports of chance."""

from collections.abc import Callable
from typing import Annotated, ClassVar, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

UNNAMED = "?"  # a card that the reader may not see, or that nobody at a real table has named yet

SeatNumber = Annotated[int, Meta(ge=0, le=99)]
CardName = Annotated[str, Meta(min_length=1, max_length=64)]


class Command(Struct, tag_field="type", frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Anything that makes an event: a move or a control command. Each subclass sets a fixed `tag`."""


Order = Command  # the name that games written against 0.1.0 import


class Move(Command, frozen=True):
    # Rules refuse before they emit a fact. A move that cannot be checked up front sets this,
    # and is then tried on a copy of the state.
    refuses_late: ClassVar[bool] = False
    # Fields that a player fills in freely, such as a price. Legal moves list one example of them.
    free_fields: ClassVar[tuple[str, ...]] = ()

    def map_cards(self, change: Callable[[str], str]) -> Self:
        """This move with `change` applied to each card that it names: to correct its spelling, or to rename."""
        return self


class CardMove(Move, frozen=True):
    card: CardName

    def map_cards(self, change: Callable[[str], str]) -> Self:
        card = change(self.card)
        return self if card == self.card else replace(self, card=card)


class Reveal(Move, tag="reveal", frozen=True):
    """At a real table: the cards that came off the pile that `chance` names, in order."""

    refuses_late = True
    cards: Annotated[tuple[CardName, ...], Meta(min_length=1, max_length=200)]

    def map_cards(self, change: Callable[[str], str]) -> Self:
        return replace(self, cards=tuple(map(change, self.cards)))


class Roll(Move, tag="roll", frozen=True):
    """At a real table: what the die showed."""

    value: Annotated[int, Meta(ge=-1000, le=1000)]
