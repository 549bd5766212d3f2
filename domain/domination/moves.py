from typing import Annotated

from msgspec import Meta

from domain.domination.cards import Suit
from domain.match.moves import CardMove, Move, SeatNumber
from domain.match.parts.play import Options


class DominationOptions(Options, frozen=True, kw_only=True):
    length_only = ("rounds", "target_points")
    rounds: Annotated[
        Annotated[int, Meta(ge=1, le=50)] | None,
        Meta(description="How many rounds are played. Default: 10, unless there is a target."),
    ] = None
    target_points: Annotated[
        Annotated[int, Meta(ge=1, le=500)] | None,
        Meta(
            description="In place of a number of rounds, play until somebody has this many points after a round. "
            "Default: no target."
        ),
    ] = None


class DrawFromPack(Move, tag="draw", frozen=True):
    """Start the turn with the top card of the pack."""


class TakeDiscard(CardMove, tag="take_discard", frozen=True):
    """Spend the turn on the card that the previous seat discarded. `give_up` makes room for a new suit."""

    give_up: Suit | None = None


class KeepCard(CardMove, tag="keep", frozen=True):
    """Put a gained card on your pile of its suit. A stolen pile goes by its top card."""

    give_up: Suit | None = None


class DiscardCard(CardMove, tag="discard", frozen=True):
    """Put a gained card in the middle. A stolen pile goes by its top card."""


class Steal(CardMove, tag="steal", frozen=True):
    """With a King or an Ace, take one of its two cards from an opponent."""

    target: SeatNumber


class StealPile(Move, tag="steal_pile", frozen=True):
    """With a Joker, take all of an opponent's pile that no Jack protects."""

    target: SeatNumber
    suit: Suit


class DrawTwo(Move, tag="draw_two", frozen=True):
    """With a Queen, draw two more cards."""


class DeclinePower(CardMove, tag="decline", frozen=True):
    """Leave that card's power, or the rest of it, unused."""


class GiveUp(Move, tag="give_up", frozen=True):
    """With four suits at the start of your turn, give up one pile."""

    suit: Suit
