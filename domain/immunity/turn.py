"""What a seat may do on its turn."""

from domain.immunity.facts import ImmunityGained, ImmunityLost, Played, TurnEnded, Wasted
from domain.immunity.moves import EndTurn, ImmunityOptions, Play, Source, Waste
from domain.immunity.state import WATER, Area, ImmunityState
from domain.match.moves import Move
from domain.match.step import Step
from domain.message import message
from domain.refusal import Refusal
from domain.standard_cards import JOKER, PACK, RANKS, rank_of

WAIVABLE = {
    "rank_not_adjacent": "a card that is not one rank from the camp's top",
    "target_immune": "a plain card on a camp of an immune opponent",
    "waste_locked": "a play from the waste before it was open",
    "water_remaining": "a turn to end with cards in the water",
}


def _touches(card: str, top: str) -> bool:
    if JOKER in (card, top):
        return True
    return (RANKS.index(rank_of(card)) - RANKS.index(rank_of(top))) % len(RANKS) in (1, len(RANKS) - 1)


GOES_ON = {card: frozenset(top for top in PACK if _touches(card, top)) for card in PACK}


def play(state: ImmunityState, options: ImmunityOptions, seat: int, move: Move, step: Step) -> None:
    if seat != state.active:
        raise Refusal("not_your_turn", "It is {seat}'s turn.", seat=state.active)
    area = state.areas[seat]
    if isinstance(move, Play):
        if move.source == "water":
            _check_in_water(area, move.card)
        else:
            _check_on_waste(state, options, area, move.card, step)
        _check_placement(state, seat, move, step)
        _place(state, seat, move, step)
    elif isinstance(move, Waste):
        _check_in_water(area, move.card)
        step.emit(Wasted(seat, move.card))
    else:
        if area.water:
            why = "Play or waste {cards:card} before you end the turn."
            step.refuse_unless_waived(Refusal("water_remaining", why, cards=tuple(area.water)))
        step.emit(TurnEnded(seat, tuple(number for number, each in enumerate(state.areas) if each.immune)))


def _check_in_water(area: Area, card: str) -> None:
    if card not in area.water:
        held = message("holds {cards:card}", cards=tuple(area.water)) if area.water else message("is empty")
        raise Refusal("card_not_held", "{card} is not in your water, which {held}.", card=card, held=held)


def _waste_is_open(state: ImmunityState, options: ImmunityOptions, area: Area) -> bool:
    return not area.water and (state.on_camps == WATER or options.waste_play == "after_water_gone")


def _check_on_waste(state: ImmunityState, options: ImmunityOptions, area: Area, card: str, step: Step) -> None:
    if not _waste_is_open(state, options, area):
        until = "your water is gone"
        if options.waste_play == "after_four_on_camps":
            until = "all four water cards of this turn have gone on camps"
        step.refuse_unless_waived(Refusal("waste_locked", f"Your waste can be played only once {until}."))
    if area.waste[-1:] != [card]:
        why = message("{top:card} is", top=area.waste[-1]) if area.waste else message("it is empty")
        raise Refusal("card_not_held", "{card} is not on top of your waste: {why}.", card=card, why=why)


def _check_placement(state: ImmunityState, seat: int, move: Play, step: Step) -> None:
    if move.target >= len(state.areas) or move.target in state.left:
        raise Refusal("no_such_target", "{Seat} is not in this game.", seat=move.target)
    if move.card == JOKER:
        if move.sideways is None:
            raise Refusal("sideways_required", "Say how the joker lies: `sideways` true or false.")
        return  # the only way through an opponent's immunity
    if move.sideways is not None:
        raise Refusal("sideways_not_allowed", "Only a joker takes `sideways`; other cards lie as the rules say.")
    owner = state.areas[move.target]
    if move.target != seat and owner.immune:
        why = "{Seat} is immune; only a joker can go there."
        step.refuse_unless_waived(Refusal("target_immune", why, seat=move.target))
    top = owner.camps[move.camp].top
    if top not in GOES_ON[move.card]:
        why = "{card} is not one rank from {top:card}."
        step.refuse_unless_waived(Refusal("rank_not_adjacent", why, card=move.card, top=top))


def _place(state: ImmunityState, seat: int, move: Play, step: Step) -> None:
    owner = state.areas[move.target]
    was_immune = owner.immune
    on_opponent = move.target != seat
    sideways = on_opponent if move.sideways is None else move.sideways
    step.emit(Played(seat, move.card, move.source, move.target, move.camp, sideways, int(on_opponent)))
    if owner.immune != was_immune:
        step.emit(ImmunityLost(move.target) if was_immune else ImmunityGained(move.target))


def legal_moves(state: ImmunityState, options: ImmunityOptions, seat: int) -> list[Move]:
    if seat != state.active:
        return []
    area = state.areas[seat]
    moves: list[Move] = []
    for card in area.water:
        moves += _placements(state, seat, card, "water")
        moves.append(Waste(card))
    if not area.water:
        if area.waste and _waste_is_open(state, options, area):
            moves += _placements(state, seat, area.waste[-1], "waste")
        moves.append(EndTurn())
    return moves


def _placements(state: ImmunityState, seat: int, card: str, source: Source) -> list[Move]:
    if card == JOKER:
        return [
            Play(card, source, target, camp, sideways)
            for target, owner in enumerate(state.areas)
            for camp in range(len(owner.camps))
            for sideways in (True, False)
        ]
    tops = GOES_ON[card]
    return [
        Play(card, source, target, number)
        for target, owner in enumerate(state.areas)
        if target == seat or not owner.immune
        for number, camp in enumerate(owner.camps)
        if camp.top in tops
    ]
