"""What the card sets of all games have in common."""

from hashlib import sha256
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from domain.message import message
from domain.names import plain_name as plain_name
from domain.refusal import Refusal

Slug = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]{0,47}$(?!\n)")]
Title = Annotated[str, Meta(min_length=1, max_length=80)]
Prose = Annotated[str, Meta(max_length=1000)]


class CardSetPin(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    version: int
    hash: str


class Data(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """Defaults are left out of a set's canonical form, so a new optional field changes no old hash."""


class Card(Data, frozen=True, kw_only=True):
    id: Slug  # the same across versions of a set
    name: Title
    copies: Annotated[int, Meta(ge=1, le=60)] = 1
    text: Prose = ""
    manual: bool = False  # the vocabulary cannot say what it does: its player enters the effects


def card_problem(card: Card, field: str, cause: str) -> Refusal:
    """For `CardSet.check`. A reader of files finds the card's row from the value `card`."""
    said = "Card `{card:id}`, field `{card_field}`: {cause}."
    return Refusal("invalid_card_set", said, card=card.id, card_field=field, cause=message(cause))


class CardSet(Data, frozen=True, kw_only=True):
    """A game's set adds `cards`, a bounded tuple of its own subclass of `Card`."""

    game: str
    name: Slug
    version: Annotated[int, Meta(ge=1, le=1_000_000)]
    description: Prose = ""

    def check(self) -> None:
        """Refuse (`invalid_card_set`) what the types cannot rule out, naming the card, field and cause."""

    def canonical(self) -> bytes:
        return msgspec.json.encode(self, order="sorted")

    def pin(self) -> CardSetPin:
        return CardSetPin(self.name, self.version, sha256(self.canonical()).hexdigest())
