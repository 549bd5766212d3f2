"""Manual cards: the seat whose turn it is enters what the card does, one effect at a time."""

import msgspec

from domain.cardsets.effects import Effect
from domain.field_errors import field_error
from domain.immunomon import facts
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.effects import PATHOGENS_EFFECTS, PLAYERS_EFFECTS, Grow, figure_of, name_of
from domain.immunomon.moves import EndEffects, EnterEffect
from domain.immunomon.resolve import Resolver
from domain.immunomon.state import Cards, ImmunomonState
from domain.immunomon.targets import check_target, targets
from domain.match.moves import Move
from domain.match.step import Step
from domain.refusal import Refusal

_EXAMPLES = {"amount": 100, "count": 1, "number": 1}


def _vocabulary(card: ImmunomonCard) -> dict[str, type[Effect]]:
    kinds = PATHOGENS_EFFECTS if card.type == "pathogen" else PLAYERS_EFFECTS
    return {name_of(kind): kind for kind in kinds if card.is_permanent or kind is not Grow}


def legal_moves(cards: Cards, state: ImmunomonState) -> list[Move]:
    card = cards[state.debts[0].card]
    moves: list[Move] = []
    for name, kind in _vocabulary(card).items():
        amount = _EXAMPLES.get(figure_of(kind) or "")
        effect = _effect(card, EnterEffect(name, amount))
        moves += [EnterEffect(name, amount, None, aim) for aim in targets(cards, state, card, [effect])]
    return [*moves, EndEffects()]


def _effect(card: ImmunomonCard, move: EnterEffect) -> Effect:
    vocabulary = _vocabulary(card)
    kind = vocabulary.get(move.effect)
    if kind is None:
        raise Refusal(
            "invalid_effect", "The `effect` of a {type} is one of: {choices}.", type=card.type, choices=list(vocabulary)
        )
    figure = figure_of(kind)
    if (figure is None) != (move.amount is None):
        raise Refusal("invalid_effect", f"`{move.effect}` {'needs an' if figure else 'takes no'} `amount`.")
    if move.trait is not None and "trait" not in kind.__struct_fields__:
        raise Refusal("invalid_effect", f"`{move.effect}` takes no `trait`.")
    given = {figure: move.amount, "trait": move.trait}
    try:
        return msgspec.convert({field: value for field, value in given.items() if value is not None}, kind)
    except msgspec.ValidationError as error:
        raise Refusal("invalid_effect", field_error(error, kind).replace(field="amount")) from None


def enter(cards: Cards, state: ImmunomonState, seat: int, move: EnterEffect, step: Step) -> None:
    debt = state.debts[0]
    card = cards[debt.card]
    effect = _effect(card, move)
    if move.trait is not None and not any(each.is_a(move.trait) for each in cards.values()):
        raise Refusal("invalid_effect", "The `trait` {trait} is no card's id, type or trait.", trait=move.trait)
    check_target(card, move.target, targets(cards, state, card, [effect]))
    step.emit(facts.EffectEntered(seat, card.id, move.effect, move.amount or 0, move.trait or "", move.target or ""))
    Resolver(cards, state, step, card, debt.unit).resolve([effect], move.target)
