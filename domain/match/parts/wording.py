"""How a game's facts, cards and scores read to a player."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from domain.cardsets.description import CardDescription, plain_description
from domain.match.facts import Fact
from domain.match.parts.play import PlayPart, S


class ScorePart(Struct, frozen=True):
    seat: int
    points: int
    why: str


class WordingPart(PlayPart[S]):
    @abstractmethod
    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        """A sentence without its full stop, "" for silence, or None for the shared wording.

        A phrase that begins with a comma or a colon continues the one before it.
        """

    @abstractmethod
    def card_title(self, card: str) -> str:
        """The card as a player reads it."""

    @staticmethod
    def describe_card(cards: Mapping[str, Any], card: Any) -> CardDescription:
        """A card of a set, in words made from its data. `cards` is the whole set, by id."""
        return plain_description(card)

    @abstractmethod
    def score_parts(self, state: S, fact: Fact) -> Iterable[ScorePart]:
        """The points that a fact, not yet folded in, adds to the round's score."""
