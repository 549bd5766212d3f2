from collections.abc import Callable
from typing import Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from domain.immunowars.cards import MAX_ABILITIES
from domain.immunowars.effects import Instant
from domain.match.moves import CardMove, CardName, Move, SeatNumber
from domain.match.parts.play import Options

DeckNumber = Annotated[int, Meta(ge=0, le=1)]
AbilityNumber = Annotated[int, Meta(ge=0, lt=MAX_ABILITIES)]
CopyNumber = Annotated[int, Meta(ge=1, le=60)]
# When the game waits for a seat's Action Cards: never, before it would die, or before any card aimed at it.
Responses = Literal["none", "lethal", "all"]


class ImmunoWarsOptions(Options, frozen=True, kw_only=True):
    mode: Annotated[
        Literal["normal", "blitzkrieg"],
        Meta(description="Everyone starts with 10 HP and no ATP, or in blitzkrieg with 6 HP and 2 ATP."),
    ] = "normal"
    responses: Annotated[
        Responses,
        Meta(
            examples=["lethal"],  # a form starts at the example
            description="When the game waits for you to answer with an Action Card: never (none), before damage "
            "that would kill you (lethal), or also whenever a rival aims a card at you (all).",
        ),
    ] = "none"


class DrawCard(Move, tag="draw", frozen=True):
    """Draw from one of the two decks. Only an opening hand is drawn more than one card at a time."""

    deck: DeckNumber
    count: Annotated[int, Meta(ge=1, le=4)] = 1


class Infect(CardMove, tag="infect", frozen=True):
    """Attack an opponent with one ability of a Bacteria or Virus card."""

    target: SeatNumber
    ability: AbilityNumber = 0


class PlayCard(CardMove, tag="play", frozen=True):
    """Play a Consumable, a Usable or an Action Card. Give a `target` only where the ability leaves a choice."""

    target: SeatNumber | None = None
    ability: AbilityNumber = 0


class Equip(CardMove, tag="equip", frozen=True):
    """Put an Immunocard, Equipment or a Vaccine in front of you. At a real table a vaccine may stay `?`."""


class Activate(CardMove, tag="activate", frozen=True):
    """Use an ability of an equipped card. Give a `target` only where the ability leaves a choice."""

    target: SeatNumber | None = None
    ability: AbilityNumber = 0


class DiscardCard(CardMove, tag="discard", frozen=True):
    """Discard from your hand: freely on your turn, or because a card says so."""


class Unequip(CardMove, tag="unequip", frozen=True):
    """Discard one of your equipped Immunocards or pieces of Equipment. `copy` is as in `choose`."""

    copy: CopyNumber = 1


class Sell(CardMove, tag="sell", frozen=True):
    """Sell a card to the discard pile for its sale value."""


class Offer(CardMove, tag="offer", frozen=True):
    """Show a card and offer it to another seat. `price` is free, from 0 to the ATP that the buyer has."""

    free_fields = ("price",)
    target: SeatNumber
    price: Annotated[int, Meta(ge=0, le=1_000_000)]


class AcceptOffer(Move, tag="accept_offer", frozen=True):
    """Pay the price and take the card."""


class DeclineOffer(Move, tag="decline_offer", frozen=True):
    """Leave the card with its seller."""


class EndTurn(Move, tag="end_turn", frozen=True):
    """End the Tactical Phase. The Countdown follows."""


class AssignDamage(Move, tag="assign_damage", frozen=True):
    """Put `amount` of the damage on the Equipment `card`. With neither field, all that is left goes on health."""

    card: CardName | None = None
    amount: Annotated[int, Meta(ge=1, le=100)] | None = None
    copy: CopyNumber = 1  # as in `choose`

    def map_cards(self, change: Callable[[str], str]) -> Self:
        return self if self.card is None else replace(self, card=change(self.card))


class Choose(CardMove, tag="choose", frozen=True):
    """Pick the infection or Equipment that an effect falls on. `copy` tells two of one card apart, oldest first."""

    copy: CopyNumber = 1


class PeekAt(Move, tag="peek", frozen=True):
    """Pick the deck whose top card an effect lets you see."""

    deck: DeckNumber


class ShowVaccine(CardMove, tag="show_vaccine", frozen=True):
    """At a real table: turn up an unnamed vaccine that stops the infection."""


class Pass(Move, tag="pass", frozen=True):
    """Play no further answer to a card; or, at a real table, show no vaccine against it."""


class EnterEffect(Move, tag="enter_effect", frozen=True):
    """Enter one result of a manual card. `amount` is free, from 1 to 10; for a cure it is the severity treated."""

    free_fields = ("amount",)
    effect: Instant
    target: SeatNumber
    amount: Annotated[int, Meta(ge=1, le=10)] = 1


class FinishEntry(Move, tag="finish_entry", frozen=True):
    """The manual card has no more results."""


MOVES: tuple[type[Move], ...] = (
    DrawCard,
    Infect,
    PlayCard,
    Equip,
    Activate,
    DiscardCard,
    Unequip,
    Sell,
    Offer,
    AcceptOffer,
    DeclineOffer,
    EndTurn,
    AssignDamage,
    Choose,
    PeekAt,
    ShowVaccine,
    Pass,
    EnterEffect,
    FinishEntry,
)
