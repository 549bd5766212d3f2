"""Which decision the game waits for, and the moves that answer it."""

from domain.immunomon import combat, facts, main_phase, manual, moves, turn
from domain.immunomon.hand import Hand
from domain.immunomon.state import Cards, ImmunomonState, deck_of
from domain.match.moves import Move
from domain.match.step import Step
from domain.message import message
from domain.refusal import Refusal

Decks = dict[str, list[str]]

WAIVABLE = {
    "cost_not_held": "a card to be played without its whole cost",
    "needs_not_met": "a card to be played without what it needs in the army",
    "precursor_needed": "a card to be played without its precursor",
    "card_tapped": "a tapped card to act",
    "already_attacked": "a card to attack twice in a turn",
    "invalid_target": "an attack on an enemy that the card cannot harm",
    "target_defended": "an attack past a defending pathogen",
    "cannot_defend": "a card that is no defender to defend",
    "number_taken": "two seats to pick one number",
}
_ANSWERS: dict[str, tuple[tuple[type[Move], ...], str]] = {
    "decks": ((moves.ChooseDeck,), "each seat to choose a deck"),
    "numbers": ((moves.PickNumber,), "each seat to pick a number"),
    "main": ((moves.Play, moves.Attack, moves.Use, moves.Offensive, moves.EndTurn), "a move of the main phase"),
    "defence": ((moves.Defend, moves.EndDefence), "defenders"),
    "discard": ((moves.DiscardCard,), "a discard"),
    "effects": ((moves.EnterEffect, moves.EndEffects), "the effects of a manual card"),
}


def awaited(state: ImmunomonState) -> str:
    return state.debts[0].what if state.debts else state.phase


def to_act(state: ImmunomonState) -> list[int]:
    if not state.turn:
        return turn.undecided(state)
    return [state.debts[0].seat if state.debts else state.active]


def legal_moves(cards: Cards, decks: Decks, state: ImmunomonState, seat: int) -> list[Move]:
    if seat not in to_act(state):
        return []
    match awaited(state):
        case "main":
            return main_phase.legal_moves(cards, state, seat)
        case "defence":
            return [*combat.defences(cards, state), moves.EndDefence()]
        case "discard":
            return [moves.DiscardCard(card) for card in Hand(state, seat).candidates()]
        case "effects":
            return manual.legal_moves(cards, state)
        case "decks":
            return [moves.ChooseDeck(deck) for deck in decks]
    return [moves.PickNumber(face) for face in range(1, turn.DIE_SIDES + 1) if _holder(state, face) is None]


def _holder(state: ImmunomonState, number: int) -> int | None:
    if state.options.shared_numbers:
        return None
    return next((seat for seat in state.fighting() if state.areas[seat].number == number), None)


def _check_awaited(state: ImmunomonState, seat: int, move: Move) -> None:
    if not state.areas[seat].hp:
        raise Refusal("seat_defeated", "{Seat} is defeated: its army can neither attack nor defend.", seat=seat)
    if seat not in (seats := to_act(state)):
        raise Refusal("not_your_turn", "The game waits for {seats:seat and}.", seats=seats)
    kinds, wanted = _ANSWERS[awaited(state)]
    if not isinstance(move, kinds):
        hint = message(": {moves:field}", moves=[kind.__struct_config__.tag for kind in kinds])
        raise Refusal("wrong_phase", "The game waits for {wanted}{hint}.", wanted=message(wanted), hint=hint)


def play(cards: Cards, decks: Decks, state: ImmunomonState, seat: int, move: Move, step: Step) -> None:
    _check_awaited(state, seat, move)
    match move:
        case moves.Attack():
            combat.attack(cards, state, seat, move, step)
        case moves.Play():
            main_phase.play(cards, state, seat, move, step)
        case moves.Use():
            main_phase.use(cards, state, seat, move, step)
        case moves.Offensive():
            main_phase.go_on_offensive(state, seat, step)
        case moves.EndTurn():
            step.emit(facts.PhaseBegan("shuffle"))
        case moves.Defend():
            combat.defend(cards, state, seat, move, step)
        case moves.EndDefence():
            step.emit(facts.PhaseBegan("attack"))
        case moves.DiscardCard(card):
            hand = Hand(state, seat)
            hand.check(card)
            hand.show((card,), step)
            step.emit(facts.Discarded(seat, card))
        case moves.EnterEffect():
            manual.enter(cards, state, seat, move, step)
        case moves.EndEffects():
            step.emit(facts.EffectsEnded(seat, state.debts[0].card))
        case moves.ChooseDeck():
            deck = move.deck.strip().lower()
            if deck not in decks:
                raise Refusal("unknown_deck", "The decks of this card set are: {decks}.", decks=list(decks))
            step.emit(facts.DeckChosen(seat, deck))
            step.shuffle(deck_of(seat), decks[deck])
        case moves.PickNumber(number):
            if (holder := _holder(state, number)) is not None:
                step.refuse_unless_waived(
                    Refusal("number_taken", "{Seat} has already picked {number}.", seat=holder, number=number)
                )
            step.emit(facts.NumberPicked(seat, number))
