"""King and Ace, Queen and Joker, and the Jack that guards against them."""

from itertools import repeat
from typing import Literal

from domain.domination import facts
from domain.domination.cards import ABILITY_OF, ALL_SUITS, JACK_OF, SUIT_OF, Ability, Suit
from domain.domination.moves import DeclinePower, DrawTwo, Steal, StealPile
from domain.domination.state import THE_PACK, DominationState, Power
from domain.match.facts import Drawn
from domain.match.moves import Move
from domain.match.step import Step
from domain.message import Message, message
from domain.refusal import Refusal

STEALS = 2
QUEEN_DRAWS = 2
_CARDS_WITH = {"steal": "a King or an Ace", "steal_pile": "a Joker", "draw_two": "a Queen"}


def turned_up(state: DominationState, draw: Drawn, step: Step) -> None:
    """Only a card that comes off the pack has a power, which is why each works once a round."""
    if draw.card in ABILITY_OF:
        step.emit(facts.PowerGained(draw.seat, draw.card, draw.opening))
    elif draw.opening and draw.card in JACK_OF.values():
        suit = SUIT_OF[draw.card]
        step.emit(facts.Protected(draw.seat, suit, state.areas[draw.seat].protected(suit)))


def keep_dealt_jack_on_top(state: DominationState, draw: Drawn, step: Step) -> None:
    """So the order in which a deal is reported changes nothing about what a Jack protects."""
    suit, area = SUIT_OF.get(draw.card), state.areas[draw.seat]
    if draw.opening and suit and 0 < area.protected(suit) < area.count(suit):
        step.emit(facts.PutUnderJack(draw.seat, suit, draw.card, area.count(suit)))


def play(state: DominationState, seat: int, move: Move, step: Step) -> None:
    if isinstance(move, Steal):
        power = _due(state, "steal")
        _check_target(state, seat, move.target)
        if move.card not in state.areas[move.target].cards():
            raise Refusal("card_not_held", "{card} is in no pile of {seat}.", card=move.card, seat=move.target)
        _steal(state, power, move.target, SUIT_OF[move.card], [move.card], step)
        if power.gained == STEALS:
            _end(power, "used", power.gained, step)
    elif isinstance(move, StealPile):
        power = _due(state, "steal_pile")
        _check_target(state, seat, move.target)
        area = state.areas[move.target]
        if move.suit not in area.piles:
            raise Refusal("no_such_pile", "{Seat} has no pile of {suit}.", seat=move.target, suit=move.suit)
        _steal(state, power, move.target, move.suit, area.exposed(move.suit) or area.piles[move.suit], step)
        _end(power, "used", power.gained, step)
    elif isinstance(move, DrawTwo):
        power = _due(state, "draw_two")
        count = min(QUEEN_DRAWS, state.piles[THE_PACK].size)
        step.emit(facts.DrawBegan(seat, count, power.card))
        _end(power, "used", count, step)
    else:
        assert isinstance(move, DeclinePower)
        _decline(state, move.card, step)


def _due(state: DominationState, ability: Ability) -> Power:
    for power in state.powers_due():
        if ABILITY_OF[power.card] == ability:
            return power
    raise _no_power(state, message(f"That takes {_CARDS_WITH[ability]} fresh from the pack"))


def _no_power(state: DominationState, why: Message) -> Refusal:
    due = [power.card for power in state.powers_due()]
    usable = message("only {cards:card and}", cards=due) if due else message("no power")
    return Refusal("no_such_power", "{why}, and you can use {usable} now.", why=why, usable=usable)


def _decline(state: DominationState, card: str, step: Step) -> None:
    power = next((power for power in state.powers_due() if power.card == card), None)
    if power is None:
        raise _no_power(state, message("{card} has no power to decline", card=card))
    if power.dealt:
        why = "{card} was dealt to you, so its power must be used."
        step.refuse_unless_waived(Refusal("power_compulsory", why, card=card))
    _end(power, "declined", power.gained, step)


def _check_target(state: DominationState, seat: int, target: int) -> None:
    if target == seat or target >= len(state.areas) or target in state.left:
        raise Refusal("no_such_target", "{Seat} is not an opponent in this game.", seat=target)


def _steal(state: DominationState, power: Power, target: int, suit: Suit, cards: list[str], step: Step) -> None:
    area = state.areas[target]
    if cards[0] not in area.exposed(suit):
        why = "{Seat}'s {jack:own_card} protects {cards:card and}."
        step.refuse_unless_waived(Refusal("card_protected", why, seat=target, jack=JACK_OF[suit], cards=tuple(cards)))
    step.emit(facts.Stolen(power.seat, target, suit, tuple(cards), power.card, area.protected(suit)))


def _end(power: Power, outcome: Literal["used", "declined", "no_target"], gained: int, step: Step) -> None:
    step.emit(facts.PowerEnded(power.seat, power.card, outcome, gained, power.dealt))


def _has_a_use(state: DominationState, power: Power) -> bool:
    if ABILITY_OF[power.card] == "draw_two":
        return state.piles[THE_PACK].size > 0
    for target, area in enumerate(state.areas):
        for suit, pile in area.piles.items() if target != power.seat else ():
            if pile[-1] != JACK_OF[suit]:
                return True
    return False


def end_idle_powers(state: DominationState, step: Step) -> None:
    """A power with nothing to take leaves nothing to decide."""
    while idle := [power for power in state.powers_due() if not _has_a_use(state, power)]:
        _end(idle[0], "no_target", idle[0].gained, step)


def _uses(state: DominationState, seat: int, ability: Ability) -> list[Move]:
    if ability == "draw_two":
        return [DrawTwo()] if state.piles[THE_PACK].size else []
    uses: list[Move] = []
    for target, area in enumerate(state.areas):
        for suit in ALL_SUITS if target != seat else ():
            if suit in area.piles and (exposed := area.exposed(suit)):
                uses += map(Steal, exposed, repeat(target)) if ability == "steal" else [StealPile(target, suit)]
    return uses


def legal_moves(state: DominationState, seat: int) -> list[Move]:
    due, moves = state.powers_due(), []
    for ability in {ABILITY_OF[power.card]: None for power in due}:
        moves += _uses(state, seat, ability)
    moves += map(DeclinePower, {power.card: None for power in due if not power.dealt})
    return moves
