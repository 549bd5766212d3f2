from collections.abc import Sequence

from domain.cardsets.description import unslugged
from domain.extras.taps import TableContext, Tap, TapSequence, default_sequence, use
from domain.extras.words import heading
from domain.immunomon import moves
from domain.immunomon.card_words import effect_title
from domain.immunomon.effects import PATHOGENS_EFFECTS, PLAYERS_EFFECTS, Search, name_of
from domain.match.moves import Move

_TAKE_A_TRAIT = {name_of(kind) for kind in (*PLAYERS_EFFECTS, *PATHOGENS_EFFECTS) if "trait" in kind.__struct_fields__}


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    match move:
        case moves.ChooseDeck():
            return TapSequence(f"Take the {move.deck} deck")
        case moves.PickNumber():
            return TapSequence(str(move.number))
        case moves.Play(precursor=str(precursor)):
            card, unit = context.card("hand", move.card), _unit(precursor, context)
            hint = f"Tap the card that {card[1]} replaces"
            return TapSequence(f"Play {card[1]} in place of {unit[1]}", [card, unit], hint=hint)
        case moves.Play():
            card = context.card("hand", move.card)
            return _aimed(f"Play {card[1]}", card, move.target, _searches(context.cards[move.card].effects), context)
        case moves.Attack():
            unit, enemy = _unit(move.card, context), _unit(move.target, context)
            return TapSequence(f"Attack {enemy[1]} with {unit[1]}", [unit, enemy], hint="Tap an enemy to attack it")
        case moves.Defend():
            unit, enemy = _unit(move.card, context), _unit(move.target, context)
            return TapSequence(
                f"Defend against {enemy[1]} with {unit[1]}", [unit, enemy], hint="Tap an enemy to block it"
            )
        case moves.Use():
            unit, abilities = _unit(move.card, context), context.cards[move.card.partition("#")[0]].abilities
            searches = any(_searches(each.effects) for each in abilities if each.name == move.ability)
            label = f"Use {unit[1]}" + (f": {unslugged(move.ability)}" if move.ability else "")
            sequence = _aimed(label, unit, move.target, searches, context)
            if move.target is not None:  # the card could attack that target too, so it asks first
                sequence.taps = [unit, use(move.ability, f"{label}…"), sequence.taps[-1]]
            return sequence
        case moves.Offensive():
            return TapSequence("Go on the offensive: bring out a pathogen", [("pathogens", "The pathogen deck")])
        case moves.DiscardCard():
            return TapSequence(f"Discard {context.title(move.card)}", [context.card("hand", move.card)])
        case moves.EnterEffect():
            effect = f"effect:{move.effect}", heading(effect_title(move.effect))
            entered = _aimed(f"Enter: {effect[1]}", effect, move.target, move.effect == "search", context)
            entered.free = ("amount",) * (move.amount is not None) + ("trait",) * (move.effect in _TAKE_A_TRAIT)
            return entered
    return default_sequence(move, context)


def _unit(name: str, context: TableContext) -> Tap:
    card, mark, copy = name.partition("#")
    return f"unit:{name}", f"{context.title(card)} {mark}{copy}".rstrip()


def _searches(effects: Sequence[object]) -> bool:
    return any(isinstance(effect, Search) for effect in effects)


def _aimed(label: str, first: Tap, target: str | None, searches: bool, context: TableContext) -> TapSequence:
    if target is None:
        return TapSequence(f"{label}, finding nothing" if searches else label, [first])
    if searches:
        return TapSequence(
            f"{label} to find {context.title(target)}", [first, (f"find:{target}", f"Find {context.title(target)}")]
        )
    unit = _unit(target, context)
    return TapSequence(f"{label} on {unit[1]}", [first, unit], hint=f"{label}: tap its target")
