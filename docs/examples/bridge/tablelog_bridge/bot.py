"""A plain bot: it bids by counting points, and plays to win the trick at hand. It never doubles or claims."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tablelog.game import UNNAMED, standard_cards
from tablelog_bridge.auction import BIDS, NO_TRUMP, SEATS, CallName, legal_calls, side_of
from tablelog_bridge.state import BridgeState, TrickCard, winning_card

HIGH_CARD_POINTS = {"A": 4, "K": 3, "Q": 2, "J": 1}
OPENING, GAME, SLAM = 12, 25, 33  # the points for one hand to open, and for two to bid a game or a small slam


def high_card_points(cards: Iterable[str]) -> int:
    return sum(HIGH_CARD_POINTS.get(card[0], 0) for card in cards)


def choose_call(hand: Sequence[str], calls: Sequence[CallName]) -> CallName:
    """One partner shows an opening hand, and the other places the contract."""
    legal, points = legal_calls(calls), high_card_points(hand)
    lengths = Counter(card[-1] for card in hand if card != UNNAMED)
    own, partners = ([call for call in calls[::-1][back::SEATS] if call in BIDS] for back in (3, 1))
    if own:
        wanted = []
    elif partners:
        wanted = _responses(partners[0], points, lengths)
    else:
        wanted = _openings(points, lengths)
    return next((call for bid in wanted for call in legal if call == bid), "P")


def _openings(points: int, lengths: Counter[str]) -> list[str]:
    if points < OPENING:
        return []
    longest = max("SHDC", key=lengths.__getitem__)
    balanced = all(2 <= lengths[suit] <= 5 for suit in "SHDC")
    no_trump = [] if not balanced or points < 15 else ["1N" if points < 20 else "2N"]
    return [*no_trump, f"1{longest}", *([f"2{longest}"] if lengths[longest] >= 5 else [])]


def _responses(opening: str, points: int, lengths: Counter[str]) -> list[str]:
    together = points + {"1N": 16, "2N": 20}.get(opening, 14)
    fit = opening[1] if lengths[opening[1]] >= 4 else None
    major = next((suit for suit in "SH" if suit == fit or lengths[suit] >= 6), None)
    if together >= SLAM:
        return [f"6{major or fit or NO_TRUMP}"]
    if together >= GAME:
        return [f"4{major}" if major else "3N"]
    return [f"2{major or fit}"] if points >= 6 and (major or fit) else []


def card_worth(state: BridgeState, card: str) -> float:
    """Cash a top card or lead low from length. Win a trick as cheaply as can be, unless partner is winning it."""
    assert state.contract is not None
    strain, holder = state.contract.strain, state.on_turn
    cost = standard_cards.ace_high(card) + (20 if card[-1] == strain else 0)
    if not state.trick:
        length = sum(held[-1] == card[-1] for held in state.hands[holder])
        return (200 if _is_top_card(state, card) else 0) + 15 * length - cost
    partner_wins = side_of(winning_card(state.trick, strain).seat) == side_of(holder)
    wins = winning_card([*state.trick, TrickCard(holder, card)], strain).seat == holder
    sure = len(state.trick) == SEATS - 1 or _is_top_card(state, card) or card[-1] != state.suit_led
    if partner_wins and (len(state.trick) == SEATS - 1 or _is_top_card(state, state.trick[-2].card)):
        return -cost
    if wins and sure:
        return 200 - cost
    return cost if wins and len(state.trick) == 2 else -cost  # third hand plays high, and second hand low


def _is_top_card(state: BridgeState, card: str) -> bool:
    """Whether every higher card of its suit has been played, or is in the hand on turn."""
    rank = standard_cards.ace_high(card)
    known = (each for each in (*state.played, *state.hands[state.on_turn]) if each[-1] == card[-1])
    return sum(standard_cards.ace_high(each) > rank for each in known) == 14 - rank


def is_concession(state: BridgeState, seat: int) -> bool:
    """Whether the open claim gives this seat's side every trick that is left."""
    assert state.claim is not None
    assert state.contract is not None
    declaring = side_of(seat) == side_of(state.contract.declarer)
    return state.claim.tricks == state.possible_tricks[-1 if declaring else 0]
