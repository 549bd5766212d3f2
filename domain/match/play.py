"""Moves and chance: the same rules run whether the server deals or a real table reports."""

from typing import Any

from domain.match.chance import CardRequest, ChanceRequest, Dealer, DieRequest, pile_name
from domain.match.facts import Drawn, Rolled
from domain.match.moves import UNNAMED, Move, Reveal, Roll
from domain.match.parts.play import PlayPart
from domain.match.state import State, card_of
from domain.match.step import Step, find_in_pile
from domain.message import Message, message
from domain.refusal import Refusal

MAX_OUTCOMES_PER_EVENT = 5_000


def pending_chance(rules: PlayPart[Any], state: State) -> ChanceRequest | None:
    return rules.chance(state) if state.status == "playing" else None


def respell_cards(rules: PlayPart[Any], move: Move) -> Move:
    """The move with its cards spelled as the log writes them."""
    if isinstance(move, Reveal):
        return move.map_cards(lambda text: UNNAMED if text.strip() == UNNAMED else rules.read_card(text))
    return move.map_cards(rules.read_card)


def play_move(step: Step, seat: int, move: Move) -> None:
    rules, state = step.rules, step.state
    request = rules.chance(state)
    if request is None:
        if isinstance(move, (Reveal, Roll)):
            raise Refusal("no_chance_pending", _nothing_to_report(rules))
        rules.play(state, seat, move, step)
        advance(step)
    elif not isinstance(move, Reveal if isinstance(request, CardRequest) else Roll):
        raise Refusal("chance_pending", _report_first(request))
    elif seat != request.seat:
        raise Refusal("not_your_turn", _report_first(request))
    elif isinstance(request, CardRequest):
        assert isinstance(move, Reveal)
        _reveal(step, request, move.cards)
    else:
        assert isinstance(move, Roll)
        if not 1 <= move.value <= request.sides:
            raise Refusal(
                "invalid_roll", "This die shows 1 to {sides}, not {value}.", sides=request.sides, value=move.value
            )
        _resolve(step, Rolled(seat, request.sides, move.value, request.why))


def advance(step: Step) -> None:
    if step.state.status == "playing":
        step.rules.advance(step.state, step)


def deal(step: Step, dealer: Dealer, epoch: int) -> None:
    """Answer every request for chance, up to the next decision."""
    rules, state = step.rules, step.state
    for _ in range(MAX_OUTCOMES_PER_EVENT):
        if state.status != "playing" or (request := rules.chance(state)) is None:
            return
        step.reached_hidden = True
        if isinstance(request, CardRequest):
            instance = dealer.card(epoch, request.pile, state.piles[request.pile], request.bottom)
            _resolve(step, _drawn(request, instance))
        else:
            value = dealer.die(epoch, request.seat, state.rolls.get(request.seat, 0), request.sides)
            _resolve(step, Rolled(request.seat, request.sides, value, request.why))
    raise RuntimeError(f"{rules.name} asked for chance without end")


def reports(rules: PlayPart[Any], state: State, request: ChanceRequest) -> list[Move]:
    """The single outcomes that a real table can report now."""
    if isinstance(request, DieRequest):
        return [Roll(value) for value in range(1, request.sides + 1)]
    moves: list[Move] = [Reveal((UNNAMED,))] if request.secret else []
    if not rules.pile_has_secrets(state, request.pile):
        moves += [Reveal((card,)) for card in dict.fromkeys(state.piles[request.pile].cards())]
    return moves


def _reveal(step: Step, first: CardRequest, cards: tuple[str, ...]) -> None:
    rules, state = step.rules, step.state
    for index, card in enumerate(cards):
        request = pending_chance(rules, state)
        if not isinstance(request, CardRequest) or _source(request) != _source(first):
            why = "{Seat} needed {needed} of these {given} cards from the {pile}; {card} is one too many."
            raise Refusal(
                "too_many_cards", why, seat=first.seat, needed=index, given=len(cards), pile=_label(first), card=card
            )
        if card != UNNAMED:
            if rules.pile_has_secrets(state, request.pile):
                step.reach_hidden()
            if card in cards[:index] and state.piles[request.pile].find(card) is None:
                given, copies = cards.count(card), cards[:index].count(card)
                why = "{card} is listed {given} times, and the {pile} has only {copies}."
                raise Refusal("card_not_in_pile", why, card=card, given=given, pile=_label(first), copies=copies)
            card = find_in_pile(state, request.pile, card)
        elif not request.secret:
            raise Refusal("card_must_be_named", "This card is turned face up, so it cannot be reported as ?.")
        _resolve(step, _drawn(request, card))


def _source(request: CardRequest) -> tuple[int, str, bool]:
    return request.seat, request.pile, request.bottom


def _drawn(request: CardRequest, instance: str) -> Drawn:
    card, copy = card_of(instance)
    return Drawn(request.seat, request.pile, card, request.to, copy, request.secret, request.bottom, request.opening)


def _resolve(step: Step, outcome: Drawn | Rolled) -> None:
    step.emit(outcome)
    step.rules.on_chance(step.state, outcome, step)
    advance(step)


def _label(request: CardRequest) -> str:
    return request.label or pile_name(request.pile)


def _report_first(request: ChanceRequest) -> Message:
    if isinstance(request, DieRequest):
        return message(
            "First {seat} must report a roll of a {sides}-sided die.", seat=request.seat, sides=request.sides
        )
    return message("First {seat} must report the next card from the {pile}.", seat=request.seat, pile=_label(request))


def _nothing_to_report(rules: PlayPart[Any]) -> str:
    if rules.setup.dealing == "server":
        return "The server deals and rolls in this game, so there is nothing to report."
    return "No card or roll is waiting to be reported."
