"""What happens between decisions: the deal, refills, the order of turns and scoring."""

from domain.immunity.facts import RoundBegan
from domain.immunity.state import CAMPS, WATER, ImmunityState, well_of
from domain.match.chance import CardRequest
from domain.match.facts import RoundScored, Taken
from domain.match.step import Step
from domain.standard_cards import JOKER, PACK

_JOKERS = PACK.count(JOKER)


def begin_round(state: ImmunityState, step: Step) -> None:
    step.emit(RoundBegan(state.round + 1))
    for seat in step.rules.seated(state):
        step.shuffle(well_of(seat), PACK)


def card_wanted(state: ImmunityState) -> CardRequest | None:
    if state.phase == "turn":
        return None
    dealing = state.phase == "deal"
    for seat in range(len(state.areas)) if dealing else (state.active,):
        area = state.areas[seat]
        missing = CAMPS - len(area.camps) + WATER - len(area.water)
        # A well that holds only jokers has had its last refill.
        if missing and seat not in state.left and (missing := _plain_cards(state, seat, missing)):
            to = "camp" if len(area.camps) < CAMPS else "water"
            return CardRequest(seat, well_of(seat), to, missing, opening=dealing)
    return None


def _plain_cards(state: ImmunityState, seat: int, at_most: int) -> int:
    well = state.piles[well_of(seat)]
    return at_most if well.size >= at_most + _JOKERS else min(at_most, sum(card != JOKER for card in well.cards()))


def advance(state: ImmunityState, rounds: int, step: Step) -> None:
    if state.phase == "turn" or card_wanted(state):
        return
    seats = len(state.areas)
    if state.phase == "deal":
        first = state.round - 1
    else:
        _waste_last_jokers(state, state.active, step)
        first = state.active + 1
    for seat in range(first, first + seats):
        if state.areas[seat % seats].water:
            step.begin_turn(seat % seats)
            return
    score_round(state, step)
    if state.round == rounds:
        step.finish_on_points()
    else:
        begin_round(state, step)


def _waste_last_jokers(state: ImmunityState, seat: int, step: Step) -> None:
    if seat not in state.left and not _plain_cards(state, seat, 1):
        for joker in state.piles[well_of(seat)].cards():
            step.emit(Taken(seat, well_of(seat), joker, "waste"))


def score_round(state: ImmunityState, step: Step) -> None:
    step.emit(RoundScored(state.round, tuple(area.round_score for area in state.areas)))
