"""Defaults and helpers for a game in which each seat is dealt a hand that the others cannot see."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from domain.match import hands
from domain.match.chance import CardRequest, ChanceRequest
from domain.match.facts import Fact
from domain.match.hands import PACK_PILE, FaceDownMove, HandsState, HandsTable, HandView
from domain.match.moves import UNNAMED, Move
from domain.match.narration import counted, listed
from domain.match.parts.play import Options
from domain.match.rules import Rules
from domain.match.step import Step, find_in_pile
from domain.match.viewer import Viewer
from domain.refusal import Refusal

H = TypeVar("H", bound=HandsState)


class HiddenHands(Rules[H]):
    """Deals, keeps and hides the hands. A game that moves cards only by these helpers has no hook to write for that.

    A game that overrides `evolve` or `phrase` passes the facts that are not its own to `super()`.
    """

    hand_size: ClassVar[int]

    max_turns = 1_000
    hidden_cards = True
    gaining_draws = frozenset({"hand"})
    options_type = Options
    state_type: ClassVar[type[HandsState]] = HandsState
    table_type: ClassVar[type[Struct]] = HandsTable
    move_types: ClassVar[tuple[type[Move], ...]] = (hands.PlayCard,)
    fact_types: ClassVar[tuple[type[Fact], ...]] = ()  # the game's own; those of the hands are added

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.fact_types = tuple(dict.fromkeys((*cls.fact_types, *hands.HAND_FACTS)))

    # What a game calls.

    def begin_deal(self, step: Step) -> None:
        """Gather and shuffle every card. The kernel then deals each seat the cards that it is owed."""
        step.emit(hands.DealBegan())
        step.shuffle(PACK_PILE, self.stock())

    def playable_cards(self, state: H, seat: int) -> list[str]:
        """The cards in the seat's hand. If one is `?`, also each card that the seat has not seen elsewhere."""
        hand = state.hands[seat]
        if UNNAMED not in hand:
            return list(dict.fromkeys(hand))
        # The pile's own list would give away, by elimination, the cards that other seats have named.
        seen = [*state.played, *state.face_down[seat]]
        seen += [card for other in state.shown if other != seat for card in state.hands[other]]
        return list(Counter(self.stock()) - Counter(seen))

    def check_held(self, state: H, seat: int, card: str, step: Step) -> None:
        """Refuse a card that the seat cannot hold. Call it before the game's own checks of the card."""
        hand = state.hands[seat]
        if card in hand:
            return
        if UNNAMED not in hand or card not in self.playable_cards(state, seat):
            raise Refusal("card_not_held", "{Seat} does not hold {card}.", seat=seat, card=card)
        if not (step.dry_run and self.pile_has_secrets(state, PACK_PILE)):
            find_in_pile(state, PACK_PILE, card)

    def play_card(self, state: H, seat: int, card: str, step: Step) -> None:
        """Play a card face up from the seat's hand. At a real table this names a `?`."""
        self.check_held(state, seat, card, step)
        if card not in state.hands[seat]:
            step.name(seat, PACK_PILE, card)
        step.emit(hands.CardPlayed(seat, card))

    def lay_face_down(self, state: H, seat: int, card: str, step: Step) -> None:
        """Put a card aside unseen, to discard or pass it. `card` is as the hand lists it, so it may be `?`."""
        hand = state.hands[seat]
        if card not in hand:
            if card == UNNAMED:
                raise Refusal("card_must_be_named", "{Seat} holds no unnamed card.", seat=seat)
            if UNNAMED in hand:
                raise Refusal("card_not_held", "Enter ? to lay down a card that has not been named.")
            raise Refusal("card_not_held", "{Seat} does not hold {card}.", seat=seat, card=card)
        step.emit(hands.LaidFaceDown(seat, card))

    def pick_up(self, state: H, seat: int, source: int, step: Step) -> None:
        """Give the seat all the cards that `source` has laid face down."""
        step.reach_hidden()
        step.emit(hands.PickedUp(seat, source, tuple(state.face_down[source])))

    def show_hand(self, state: H, seat: int, step: Step) -> None:
        """Lay the seat's hand face up for the rest of the deal."""
        step.reach_hidden()
        step.emit(hands.HandShown(seat, tuple(self.sort_hand(state.hands[seat]))))

    def hand_seen(self, state: H, seat: int, viewer: Viewer) -> list[str]:
        """For a table of the game's own: the seat's hand, with `?` for each card that the viewer may not see."""
        hand = state.hands[seat]
        return self.sort_hand(hand) if viewer.sees(seat) or seat in state.shown else [UNNAMED] * len(hand)

    # What a game may override.

    def cards_owed(self, state: H, seat: int) -> int:
        """How many cards the seat must draw now. To refill hands, return `hand_size` less the cards that it holds."""
        return self.hand_size - state.drawn[seat]

    def sort_hand(self, cards: Iterable[str]) -> list[str]:
        """In the order of the stock, with `?` last."""
        places = self._places
        return sorted(cards, key=lambda card: places.get(card, len(places)))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {card: place for place, card in enumerate(self.stock())}

    def blank(self) -> H:
        state = cast(H, self.state_type())
        hands.fold_hands(state, hands.DealBegan(), self.seats)
        return state

    def start(self, state: H, step: Step) -> None:
        self.begin_deal(step)

    def evolve(self, state: H, fact: Fact) -> None:
        hands.fold_hands(state, fact, self.seats)

    def chance(self, state: H) -> ChanceRequest | None:
        if left := state.piles[PACK_PILE].size:
            for seat in self.seated(state):
                if (owed := self.cards_owed(state, seat)) > 0:
                    opening = state.drawn[seat] < self.hand_size
                    return CardRequest(seat, PACK_PILE, "hand", min(owed, left), secret=True, opening=opening)
        return None

    def to_act(self, state: H) -> list[int]:
        return [state.active]

    def census(self, state: H) -> Iterable[str]:
        return [*state.played, *(card for cards in (*state.hands, *state.face_down) for card in cards)]

    def table(self, state: H, viewer: Viewer) -> Struct:
        seats = [
            HandView(self.hand_seen(state, seat, viewer), [card if viewer.sees(seat) else UNNAMED for card in laid])
            for seat, laid in enumerate(state.face_down)
        ]
        return HandsTable(seats, state.played.copy(), state.piles[PACK_PILE].size)

    def public_move(self, move: Move, facts: Sequence[Fact]) -> Move:
        return replace(move, card=UNNAMED) if isinstance(move, FaceDownMove) else move

    def pile_has_secrets(self, state: H, pile: str) -> bool:
        concealed = [hand for seat, hand in enumerate(state.hands) if seat not in state.shown] + state.face_down
        return any(card != UNNAMED for cards in concealed for card in cards)

    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        match fact:
            case hands.CardPlayed():
                return f"{names[fact.seat]} played {self.card_title(fact.card)}"
            case hands.HandShown():
                return f"{names[fact.seat]} showed {self._cards_in_words(fact.cards)}"
            case hands.LaidFaceDown():
                return f"{names[fact.seat]} laid {self._cards_in_words([fact.card])} face down"
            case hands.PickedUp():
                return f"{names[fact.seat]} picked up {self._cards_in_words(fact.cards)} from {names[fact.source]}"
            case hands.DealBegan():
                return "The pack was shuffled"
        return None

    def _cards_in_words(self, cards: Sequence[str]) -> str:
        titles = [self.card_title(card) for card in cards if card != UNNAMED]
        if UNNAMED in cards or not cards:
            titles.append(counted(cards.count(UNNAMED), "card"))
        return listed(titles)
