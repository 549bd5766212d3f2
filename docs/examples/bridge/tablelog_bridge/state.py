from msgspec import Struct

from tablelog.game import CardPlayed, Fact, HandsState, standard_cards
from tablelog_bridge import facts
from tablelog_bridge.auction import CallName, Contract, left_of, side_of

TRICKS = 13


class TrickCard(Struct, frozen=True):
    seat: int
    card: str


class OpenClaim(Struct, frozen=True):
    seat: int
    tricks: int


class BridgeState(HandsState, kw_only=True):
    calls: list[CallName] = []
    contract: Contract | None = None
    on_turn: int = 0  # in the play, the hand that plays next, which may be dummy
    trick: list[TrickCard] = []
    last_trick: list[TrickCard] = []
    tricks_won: tuple[int, int] = (0, 0)  # by side
    shown_out: list[tuple[int, str]] = []  # each seat with a suit that it has failed to follow
    claim: OpenClaim | None = None

    @property
    def suit_led(self) -> str | None:
        return self.trick[0].card[-1] if self.trick else None

    @property
    def player(self) -> int:
        """The seat that chooses the next card: declarer plays dummy's."""
        assert self.contract is not None
        return self.contract.declarer if self.on_turn == self.contract.dummy else self.on_turn

    @property
    def possible_tricks(self) -> range:
        """The totals that declarer can still end with."""
        assert self.contract is not None
        side = side_of(self.contract.declarer)
        return range(self.tricks_won[side], TRICKS - self.tricks_won[1 - side] + 1)


def winning_card(trick: list[TrickCard], strain: str) -> TrickCard:
    """The highest trump, or else the highest card of the suit led."""
    trumps = [each for each in trick if each.card[-1] == strain]
    followers = [each for each in trick if each.card[-1] == trick[0].card[-1]]
    return max(trumps or followers, key=lambda each: standard_cards.ace_high(each.card))


def evolve(state: BridgeState, fact: Fact) -> None:
    match fact:
        case CardPlayed():
            suit = fact.card[-1]
            if (fact.seat, suit) in state.shown_out:
                state.shown_out.remove((fact.seat, suit))
            if state.suit_led not in (None, suit) and (fact.seat, state.suit_led) not in state.shown_out:
                state.shown_out.append((fact.seat, state.trick[0].card[-1]))
            state.trick.append(TrickCard(fact.seat, fact.card))
            state.on_turn = left_of(fact.seat)
        case facts.TrickWon():
            north_south, east_west = state.tricks_won
            state.tricks_won = (north_south, east_west + 1) if side_of(fact.seat) else (north_south + 1, east_west)
            state.last_trick, state.trick, state.on_turn = state.trick, [], fact.seat
        case facts.Called():
            state.calls.append(fact.call)
        case facts.ContractReached():
            state.contract, state.on_turn = fact.contract, left_of(fact.declarer)
        case facts.Claimed():
            state.claim = OpenClaim(fact.seat, fact.tricks)
        case facts.ClaimAnswered():
            state.claim = None
        case facts.PlayEnded():
            ours, theirs = fact.tricks, TRICKS - fact.tricks
            state.tricks_won = (theirs, ours) if side_of(fact.declarer) else (ours, theirs)
