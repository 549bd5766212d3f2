"""What happens between decisions: the deal, the order of turns, scoring and carried cards."""

from collections.abc import Sequence

from domain.domination import facts, powers
from domain.domination.cards import ALL_SUITS, KIND_OF, Suit
from domain.domination.moves import DominationOptions
from domain.domination.state import THE_PACK, Area, Carry, DominationState
from domain.match.chance import CardRequest
from domain.match.facts import RoundScored
from domain.match.step import Step
from domain.standard_cards import PACK

DEFAULT_ROUNDS = 10
DEAL = 3
TIE_POINTS = 2
WINNER_CARRIES = 3
TIED_CARRIES = 1


def begin_round(state: DominationState, step: Step) -> None:
    carried = [
        facts.Carried(carry.seat, carry.suit, tuple(carry.cards or _numbers(state, carry.seat, carry.suit)))
        for carry in state.carries
    ]
    step.emit(facts.RoundOpened(state.round + 1))
    for fact in carried:
        step.emit(fact)
    kept = {card for fact in carried for card in fact.cards}
    step.shuffle(THE_PACK, (card for card in PACK if card not in kept))


def card_wanted(state: DominationState) -> CardRequest | None:
    if state.drawing:
        return CardRequest(state.drawing.seat, THE_PACK, "hand", state.drawing.count)
    if state.phase == "opening":
        for seat, area in enumerate(state.areas):
            if area.dealt < DEAL and seat not in state.left:
                return CardRequest(seat, THE_PACK, "piles", DEAL - area.dealt, opening=True)
    for carry in state.carries:
        if len(carry.cards) < carry.count and _is_a_choice(state, carry):
            return CardRequest(carry.seat, carry.pile, "next_round", carry.count - len(carry.cards))
    return None


def advance(state: DominationState, options: DominationOptions, step: Step) -> None:
    if state.phase == "choose" or state.drawing or (state.phase != "settle" and card_wanted(state)):
        return
    if state.phase == "carry":
        begin_round(state, step)
        return
    if state.powers:
        powers.end_idle_powers(state, step)
    if state.gains or state.powers:
        return
    if state.piles[THE_PACK].size:
        seat, seats = state.first if state.phase == "opening" else state.active + 1, len(state.areas)
        while seat % seats in state.left:
            seat += 1
        step.begin_turn(seat % seats)
    else:
        _end_round(state, options, step)


def suit_result(areas: Sequence[Area], suit: Suit) -> tuple[tuple[int, ...], int]:
    """The seats that lead the suit, and what each of them scores."""
    most = max(area.count(suit) for area in areas)
    leaders = tuple(seat for seat, area in enumerate(areas) if area.count(suit) == most > 0)
    return leaders, TIE_POINTS if len(leaders) > 1 else most


def round_scores(areas: Sequence[Area]) -> list[int]:
    results = [suit_result(areas, suit) for suit in ALL_SUITS]
    return [sum(points for leaders, points in results if seat in leaders) for seat in range(len(areas))]


def score_round(state: DominationState, step: Step) -> list[facts.SuitScored]:
    scored = [_suit_scored(state, suit) for suit in ALL_SUITS]
    for fact in scored:
        step.emit(fact)
    step.emit(RoundScored(state.round, tuple(round_scores(state.areas))))
    return scored


def _end_round(state: DominationState, options: DominationOptions, step: Step) -> None:
    scored = score_round(state, step)
    totals = state.totals(len(state.areas))
    best = max(totals[seat] for seat in step.rules.seated(state))
    if state.round == options.rounds or (options.target_points and best >= options.target_points):
        step.finish_on_points()
        return
    for seat in range(len(state.areas)):
        for fact in scored:
            if seat in fact.leaders:
                _earn_carry(state, seat, fact.suit, WINNER_CARRIES if len(fact.leaders) == 1 else TIED_CARRIES, step)
    if not card_wanted(state):
        begin_round(state, step)


def _suit_scored(state: DominationState, suit: Suit) -> facts.SuitScored:
    return facts.SuitScored(
        state.round,
        suit,
        *suit_result(state.areas, suit),
        counts=tuple(area.count(suit) for area in state.areas),
        protected=tuple(area.protected(suit) for area in state.areas),
        carried=tuple(area.carried.get(suit, 0) for area in state.areas),
    )


def _earn_carry(state: DominationState, seat: int, suit: Suit, at_most: int, step: Step) -> None:
    numbers = _numbers(state, seat, suit)
    if numbers:
        step.emit(facts.CarryEarned(seat, suit, min(at_most, len(numbers))))
        if _is_a_choice(state, state.carries[-1]):
            step.shuffle(state.carries[-1].pile, numbers)


def _numbers(state: DominationState, seat: int, suit: Suit) -> list[str]:
    return [card for card in state.areas[seat].piles[suit] if KIND_OF[card] == "number"]


def _is_a_choice(state: DominationState, carry: Carry) -> bool:
    return len(_numbers(state, carry.seat, carry.suit)) > carry.count
