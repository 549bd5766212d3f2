"""A card in words. They are made from its data, so a set with no `text` can still be read."""

from collections.abc import Sequence

from msgspec import Struct

from domain.cardsets.base import Card


class CardRule(Struct, frozen=True):
    text: str
    title: str | None = None  # the name of the ability, if the rule is one
    ability: int | None = None  # its place in the card's `abilities`
    to_play: bool = False  # it says what playing the card takes, and so no longer matters once the card is out


class CardDescription(Struct, frozen=True):
    id: str
    name: str
    kind: str
    properties: Sequence[str]  # short labels, such as "Severity 2"
    rules: Sequence[CardRule]
    text: str  # the set's own text for the card


def plain_description(card: Card) -> CardDescription:
    return CardDescription(card.id, card.name, "Card", (), (), card.text)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def unslugged(slug: str) -> str:
    return slug.replace("_", " ").replace("-", " ")
