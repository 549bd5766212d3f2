from typing import Annotated, Literal

from msgspec import Meta, field

from domain.match.moves import CardMove, Move, SeatNumber
from domain.match.parts.play import Options

Source = Literal["water", "waste"]


class ImmunityOptions(Options, frozen=True, kw_only=True):
    length_only = ("rounds",)
    rounds: Annotated[
        Annotated[int, Meta(ge=1, le=50)] | None,
        Meta(description="How many rounds are played. Default: one for each player."),
    ] = None
    waste_play: Annotated[
        Literal["after_four_on_camps", "after_water_gone"],
        Meta(
            description="When you may play from your waste: only if all four water cards of the turn went on "
            "camps, or once your water is gone, even if you wasted some."
        ),
    ] = "after_four_on_camps"


class Play(CardMove, tag="play", frozen=True):
    """Put a card on a camp. Only a joker says whether it lies `sideways`."""

    source: Source = field(name="from")
    target: SeatNumber
    camp: Annotated[int, Meta(ge=0, le=3)]
    sideways: bool | None = None


class Waste(CardMove, tag="waste", frozen=True):
    """Put a water card on your own waste."""


class EndTurn(Move, tag="end_turn", frozen=True):
    """End the turn once the water is gone, and refill it."""
