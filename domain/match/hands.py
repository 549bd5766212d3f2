"""Hands that are dealt in secret from one pack: their state, the facts that change them, and a viewer's sight."""

from collections.abc import Callable
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from domain.match.facts import Drawn, Fact, Named
from domain.match.moves import UNNAMED, CardMove
from domain.match.state import State
from domain.match.viewer import Viewer

PACK_PILE = "pack"


class PlayCard(CardMove, tag="play", frozen=True):
    """Play a card face up."""


class FaceDownMove(CardMove, frozen=True):
    """The base of a move whose card other seats do not see. At a real table the card may be `?`."""

    def map_cards(self, change: Callable[[str], str]) -> Self:
        return self if self.card == UNNAMED else replace(self, card=change(self.card))


class DealBegan(Fact, tag="deal_began", frozen=True):
    """Every card has gone back into the pack."""


class CardPlayed(Fact, tag="card_played", frozen=True):
    """A card left this seat's hand face up."""

    seat: int
    card: str


class HandShown(Fact, tag="hand_shown", frozen=True):
    """This seat's hand lies face up for the rest of the deal."""

    seat: int
    cards: tuple[str, ...]


class LaidFaceDown(Fact, tag="laid_face_down", frozen=True):
    seat: int
    card: str

    def seen_by(self, viewer: Viewer) -> Fact:
        return self if viewer.sees(self.seat) else replace(self, card=UNNAMED)


class PickedUp(Fact, tag="picked_up", frozen=True):
    """This seat took into its hand the cards that `source` had laid face down."""

    seat: int
    source: int
    cards: tuple[str, ...]

    def seen_by(self, viewer: Viewer) -> Fact:
        known = viewer.sees(self.seat) or viewer.sees(self.source)
        return self if known else replace(self, cards=(UNNAMED,) * len(self.cards))


HAND_FACTS = (DealBegan, CardPlayed, HandShown, LaidFaceDown, PickedUp)


class HandsState(State, kw_only=True):
    """At a real table, a card in a hand or face down may be `?`."""

    hands: list[list[str]] = []
    face_down: list[list[str]] = []
    drawn: list[int] = []  # how many cards each seat has had from the pack in this deal
    played: list[str] = []  # the cards that were played in this deal, in order
    shown: list[int] = []  # the seats whose hands lie face up


class HandView(Struct):
    hand: list[str]  # `?` for each card that the viewer may not see
    face_down: list[str]


class HandsTable(Struct):
    seats: list[HandView]
    played: list[str]
    pack: int


def fold_hands(state: HandsState, fact: Fact, seats: int) -> None:
    match fact:
        case CardPlayed():
            state.hands[fact.seat].remove(fact.card)
            state.played.append(fact.card)
        case Drawn(to="hand"):
            state.hands[fact.seat].append(fact.card)
            state.drawn[fact.seat] += 1
        case Named():
            hand = state.hands[fact.seat]
            hand[hand.index(UNNAMED)] = fact.card
        case HandShown():
            state.shown.append(fact.seat)
        case LaidFaceDown():
            state.hands[fact.seat].remove(fact.card)
            state.face_down[fact.seat].append(fact.card)
        case PickedUp():
            state.hands[fact.seat] += state.face_down[fact.source]
            state.face_down[fact.source] = []
        case DealBegan():
            state.hands, state.face_down = [[] for _ in range(seats)], [[] for _ in range(seats)]
            state.drawn, state.played, state.shown = [0] * seats, [], []
