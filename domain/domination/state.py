from typing import Literal

from msgspec import Struct

from domain.domination import facts
from domain.domination.cards import ALL_SUITS, JACK_OF, SUIT_OF, Suit
from domain.match.facts import Drawn, Fact, RoundScored, SeatLeft, TurnBegan
from domain.match.state import State
from domain.standard_cards import JOKER

THE_PACK = "pack"
THE_DISCARD = "discard"

# `opening` is the deal and the dealt powers. A turn is `choose` (pack or discard), then `settle`.
Phase = Literal["opening", "choose", "settle", "carry"]


class Area(Struct):
    piles: dict[Suit, list[str]] = {}  # each bottom to top, and never empty
    dealt: int = 0
    carried: dict[Suit, int] = {}

    def count(self, suit: Suit) -> int:
        return len(self.piles.get(suit, ()))

    def protected(self, suit: Suit) -> int:
        pile = self.piles.get(suit, [])
        return pile.index(JACK_OF[suit]) + 1 if JACK_OF[suit] in pile else 0

    def exposed(self, suit: Suit) -> list[str]:
        pile, jack = self.piles.get(suit, []), JACK_OF[suit]
        return pile[pile.index(jack) + 1 :] if jack in pile else pile[:]

    def suits(self) -> list[Suit]:
        return [suit for suit in ALL_SUITS if suit in self.piles]

    def cards(self) -> list[str]:
        return [card for pile in self.piles.values() for card in pile]


class Gain(Struct, frozen=True):
    """A card, or a stolen pile, that its seat has yet to keep or discard."""

    seat: int
    cards: tuple[str, ...]
    via: str


class Power(Struct):
    seat: int
    card: str
    dealt: bool
    gained: int = 0


class Drawing(Struct):
    seat: int
    count: int
    via: str


class Carry(Struct):
    seat: int
    suit: Suit
    count: int
    cards: list[str] = []

    @property
    def pile(self) -> str:
        return f"{self.suit}/{self.seat}"


class DominationState(State, kw_only=True):
    areas: list[Area]
    round: int = 0
    phase: Phase = "opening"
    drawing: Drawing | None = None
    gains: list[Gain] = []
    powers: list[Power] = []  # in the order that they are due
    discard: str | None = None
    out: list[str] = []
    carries: list[Carry] = []

    @property
    def first(self) -> int:
        return (self.round - 1) % len(self.areas)

    @property
    def actor(self) -> int:
        """Whose decision it is. Before the first turn, a seat settles its gains before the next uses a power."""
        if self.gains:
            return self.gains[0].seat
        return self.powers[0].seat if self.powers else self.active

    def powers_due(self) -> list[Power]:
        """The powers that the actor can use now: one that is half used, any it drew, or the next it was dealt."""
        powers = self.powers
        if not powers:
            return []
        actor = self.actor
        if len(powers) == 1:
            return powers[:] if powers[0].seat == actor else []
        own = [power for power in powers if power.seat == actor]
        return [power for power in own if power.gained] or [power for power in own if not power.dealt] or own[:1]


def census(state: DominationState) -> list[str]:
    cards = [card for area in state.areas for card in area.cards()]
    cards += [card for gain in state.gains for card in gain.cards]
    cards += [JOKER for power in state.powers if power.card == JOKER]
    cards += [*state.out, state.discard] if state.discard else state.out
    # While carried cards are chosen, the candidates stay on show and are counted with the chance piles.
    for carry in state.carries:
        for candidate in state.piles[carry.pile].cards() if carry.pile in state.piles else ():
            cards.remove(candidate)
    return cards


def evolve(state: DominationState, fact: Fact) -> None:
    match fact:
        case Drawn():
            _drawn(state, fact)
        case TurnBegan():
            state.phase = "choose"
        case facts.DrawBegan():
            state.drawing = Drawing(fact.seat, fact.count, fact.via)
            if fact.via == THE_PACK:
                state.phase = "settle"
                _replace_discard(state, None)
        case facts.Kept():
            if fact.via == THE_DISCARD:
                state.phase, state.discard = "settle", None
            else:
                state.gains.remove(Gain(fact.seat, fact.cards, fact.via))
            state.areas[fact.seat].piles.setdefault(fact.suit, []).extend(fact.cards)
        case facts.PutUnderJack():
            pile = state.areas[fact.seat].piles[fact.suit]
            pile[-2:] = fact.card, JACK_OF[fact.suit]
        case facts.Discarded():
            state.gains.remove(Gain(fact.seat, fact.cards, fact.via))
            if fact.offered:
                _replace_discard(state, fact.cards[0])
            else:
                state.out += fact.cards
        case facts.PowerGained():
            state.powers.append(Power(fact.seat, fact.card, fact.dealt))
            state.powers.sort(key=lambda power: (power.dealt, (power.seat - state.first) % len(state.areas)))
        case facts.Stolen():
            _stolen(state, fact)
        case facts.PowerEnded():
            state.powers.remove(_power(state, fact.seat, fact.card))
            if fact.card == JOKER:
                state.out.append(JOKER)
        case facts.PileGivenUp():
            state.out += state.areas[fact.seat].piles.pop(fact.suit)
        case RoundScored():
            state.phase = "carry"
            _replace_discard(state, None)
        case facts.CarryEarned():
            state.carries.append(Carry(fact.seat, fact.suit, fact.count))
        case facts.RoundOpened():
            _drop_carries(state, state.carries)
            state.round, state.phase, state.out = fact.round, "opening", []
            state.areas = [Area() for _ in state.areas]
        case facts.Carried():
            state.areas[fact.seat].piles[fact.suit] = list(fact.cards)
            state.areas[fact.seat].carried[fact.suit] = len(fact.cards)
        case SeatLeft():
            _left(state, fact.seat)


def _drawn(state: DominationState, fact: Drawn) -> None:
    if state.phase == "carry":
        next(carry for carry in state.carries if carry.pile == fact.pile).cards.append(fact.card)
    elif state.drawing is None:
        state.areas[fact.seat].dealt += 1
        if fact.card != JOKER:
            state.areas[fact.seat].piles.setdefault(SUIT_OF[fact.card], []).append(fact.card)
    else:
        if fact.card != JOKER:
            state.gains.append(Gain(fact.seat, (fact.card,), state.drawing.via))
        state.drawing.count -= 1
        if not state.drawing.count:
            state.drawing = None


def _stolen(state: DominationState, fact: facts.Stolen) -> None:
    piles = state.areas[fact.target].piles
    piles[fact.suit] = [card for card in piles[fact.suit] if card not in fact.cards]
    if not piles[fact.suit]:
        del piles[fact.suit]
    state.gains.append(Gain(fact.seat, fact.cards, fact.via))
    _power(state, fact.seat, fact.via).gained += len(fact.cards)


def _power(state: DominationState, seat: int, card: str) -> Power:
    return next(power for power in state.powers if (power.seat, power.card) == (seat, card))


def _replace_discard(state: DominationState, card: str | None) -> None:
    if state.discard:
        state.out.append(state.discard)
    state.discard = card


def _drop_carries(state: DominationState, dropped: list[Carry]) -> None:
    # Keep the empty pile: its count of shuffles gives the next draw from it a new order.
    for carry in dropped:
        if carry.pile in state.piles:
            state.piles[carry.pile].instances.clear()
    state.carries = [carry for carry in state.carries if carry not in dropped]


def _left(state: DominationState, seat: int) -> None:
    state.out += state.areas[seat].cards()
    state.out += [card for gain in state.gains if gain.seat == seat for card in gain.cards]
    state.out += [JOKER for power in state.powers if (power.seat, power.card) == (seat, JOKER)]
    state.areas[seat].piles = {}
    state.gains = [gain for gain in state.gains if gain.seat != seat]
    state.powers = [power for power in state.powers if power.seat != seat]
    _drop_carries(state, [carry for carry in state.carries if carry.seat == seat])
    if state.drawing and state.drawing.seat == seat:
        state.drawing = None
    if state.phase in ("choose", "settle") and state.active == seat:
        state.phase = "settle"
        _replace_discard(state, None)
