"""How a game's facts, cards and scores read to a player."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from domain.cardsets.description import CardDescription, plain_description
from domain.match.facts import Fact, RoundScored
from domain.match.parts.play import PlayPart, S


class ScorePart(Struct, frozen=True):
    seat: int
    points: int
    why: str


class WordingPart(PlayPart[S]):
    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        """A sentence without its full stop, "" for silence, or None for the shared wording.

        A phrase that begins with a comma or a colon continues the one before it.
        """
        return None

    @abstractmethod
    def card_title(self, card: str) -> str:
        """The card as a player reads it."""

    @staticmethod
    def describe_card(cards: Mapping[str, Any], card: Any) -> CardDescription:
        """A card of a set, in words made from its data. `cards` is the whole set, by id."""
        return plain_description(card)

    def score_parts(self, state: S, fact: Fact) -> Iterable[ScorePart]:
        """The points that a fact, not yet folded in, adds to the round's score. By default, all at its end."""
        if not isinstance(fact, RoundScored):
            return ()
        return [ScorePart(seat, points, f"round {fact.round}") for seat, points in enumerate(fact.scores) if points]
