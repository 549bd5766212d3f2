"""What a seat may do: draw or take the discard, and keep or discard what it gains."""

from collections.abc import Sequence
from itertools import repeat

from domain.domination import facts, powers
from domain.domination.cards import JACK_OF, SUIT_OF, Suit
from domain.domination.moves import DiscardCard, DrawFromPack, GiveUp, KeepCard, TakeDiscard
from domain.domination.state import THE_DISCARD, THE_PACK, Area, DominationState, Gain
from domain.match.moves import Move
from domain.match.step import Step
from domain.message import message
from domain.refusal import Refusal
from domain.standard_cards import JOKER

MAX_PILES = 3
_DRAW = DrawFromPack()
WAIVABLE = {
    "too_many_piles": "a fourth pile",
    "give_up_not_allowed": "a pile to be given up with no need",
    "card_protected": "the theft of a card that a Jack protects",
    "power_compulsory": "a dealt power to go unused",
}


def play(state: DominationState, seat: int, move: Move, step: Step) -> None:
    if seat != state.actor:
        why = "{Seat} is using the powers that it was dealt." if state.phase == "opening" else "It is {seat}'s turn."
        raise Refusal("not_your_turn", why, seat=state.actor)
    if isinstance(move, GiveUp):
        if not _starts_with_four(state):
            why = (
                "A pile is given up by itself only when a turn starts with four suits. "
                "To make room for a new suit, keep its card with `give_up`."
            )
            step.refuse_unless_waived(Refusal("give_up_not_allowed", why))
        _give_up(state, seat, move.suit, step)
        return
    if _starts_with_four(state):
        step.refuse_unless_waived(Refusal("too_many_piles", "You hold four suits: start the turn by giving up a pile."))
    if type(move) is KeepCard:
        _keep(state, _gain(state, move.card), move.give_up, step)
    elif type(move) is DrawFromPack or type(move) is TakeDiscard:
        _start_turn(state, seat, move, step)
    elif type(move) is DiscardCard:
        gain = _gain(state, move.card)
        offered = state.phase != "opening" and gain.via != JOKER
        step.emit(facts.Discarded(seat, SUIT_OF[move.card], gain.cards, gain.via, offered))
    else:
        powers.play(state, seat, move, step)


def _starts_with_four(state: DominationState) -> bool:
    return state.phase == "choose" and len(state.areas[state.active].piles) > MAX_PILES


def _start_turn(state: DominationState, seat: int, move: DrawFromPack | TakeDiscard, step: Step) -> None:
    if state.phase != "choose":
        todo = [message("use or decline {card}", card=power.card) for power in state.powers_due() if not power.dealt]
        todo += [message("use {card}", card=power.card) for power in state.powers_due() if power.dealt]
        todo += [message("keep or discard {card}", card=gain.cards[-1]) for gain in state.gains]
        raise Refusal("decision_pending", "You cannot take another card now: {todo: and}.", todo=todo)
    if isinstance(move, DrawFromPack):
        step.emit(facts.DrawBegan(seat, 1, THE_PACK))
    elif move.card != state.discard:
        there = message("that is {card}", card=state.discard) if state.discard else message("there is none")
        why = "Only the previous seat's last discard can be taken, and {there}."
        raise Refusal("discard_not_available", why, there=there)
    else:
        _keep(state, Gain(seat, (move.card,), THE_DISCARD), move.give_up, step)


def _gain(state: DominationState, card: str) -> Gain:
    for gain in state.gains:
        if card == gain.cards[-1]:
            return gain
        if card in gain.cards:
            why = "{card} came in a pile, which goes whole: name {top:card}, its top."
            raise Refusal("card_not_held", why, card=card, top=gain.cards[-1])
    held = [gain.cards[-1] for gain in state.gains] or message("nothing")
    raise Refusal("card_not_held", "You have {cards:card and} to keep or discard, not {card}.", cards=held, card=card)


def _needs_room(state: DominationState, area: Area, suit: Suit) -> bool:
    # The limit binds a seat only from its first turn.
    return state.phase != "opening" and suit not in area.piles and len(area.piles) >= MAX_PILES


def _keep(state: DominationState, gain: Gain, give_up: Suit | None, step: Step) -> None:
    area, suit = state.areas[gain.seat], SUIT_OF[gain.cards[0]]
    if not _needs_room(state, area, suit):
        if give_up is not None:
            step.refuse_unless_waived(
                Refusal("give_up_not_allowed", "You have room for {suit}, so no pile is given up.", suit=suit)
            )
    elif give_up in (None, suit):
        why = "That would be a fourth pile, beside {suits: and}: name one of those in `give_up`."
        step.refuse_unless_waived(Refusal("too_many_piles", why, suits=area.suits()))
    if give_up is not None:
        _give_up(state, gain.seat, give_up, step)
    step.emit(facts.Kept(gain.seat, suit, gain.cards, gain.via))
    if JACK_OF[suit] in gain.cards:
        step.emit(facts.Protected(gain.seat, suit, area.protected(suit)))


def _give_up(state: DominationState, seat: int, suit: Suit, step: Step) -> None:
    if suit not in state.areas[seat].piles:
        raise Refusal("no_such_pile", "{Seat} has no pile of {suit}.", seat=seat, suit=suit)
    step.emit(facts.PileGivenUp(seat, suit, tuple(state.areas[seat].piles[suit])))


def legal_moves(state: DominationState, seat: int) -> list[Move]:
    if seat != state.actor:
        return []
    area = state.areas[seat]
    if state.phase == "choose":
        if len(area.piles) > MAX_PILES:
            return [GiveUp(suit) for suit in area.suits()]
        moves: list[Move] = [_DRAW]
        if card := state.discard:
            moves += map(TakeDiscard, repeat(card), _ways_to_keep(state, area, card))
        return moves
    moves = powers.legal_moves(state, seat) if state.powers else []
    for gain in state.gains:
        top = gain.cards[-1]
        moves += map(KeepCard, repeat(top), _ways_to_keep(state, area, top))
        moves.append(DiscardCard(top))
    return moves


def _ways_to_keep(state: DominationState, area: Area, card: str) -> Sequence[Suit | None]:
    return area.suits() if _needs_room(state, area, SUIT_OF[card]) else (None,)
