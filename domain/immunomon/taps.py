from collections.abc import Sequence

from domain.cardsets.description import unslugged
from domain.extras.taps import Prompt, Shortcut, TableContext, Tap, TapSequence, default_prompt, default_sequence, use
from domain.extras.words import heading
from domain.immunomon import moves
from domain.immunomon.card_words import effect_title
from domain.immunomon.effects import PATHOGENS_EFFECTS, PLAYERS_EFFECTS, Search, name_of
from domain.match.moves import UNNAMED, Move
from domain.match.views import DieChance, View

_TAKE_A_TRAIT = {name_of(kind) for kind in (*PLAYERS_EFFECTS, *PATHOGENS_EFFECTS) if "trait" in kind.__struct_fields__}


def prompt(view: View, context: TableContext) -> Prompt:
    table, area = context.table, context.table.seats[context.seat]
    if isinstance(view.chance, DieChance):
        return Prompt("roll the die", "The turn's roll can bring out a pathogen or a larger draw.")
    if view.chance:
        return default_prompt(view, context)
    if table.due and table.due.what == "discard":
        return Prompt(f"discard {table.due.count}", hint=f"Discard {table.due.count}: tap a ringed card.")
    if table.due:
        task = f"enter what {context.title(table.due.card)} does"
        return Prompt(task, hint=f"Now {task}.")
    match table.phase:
        case "decks":
            return Prompt("choose a deck", hint="Choose a deck.")
        case "numbers":
            return Prompt("pick a lucky number", hint="Pick the face of the die on which you draw more.")
        case "defence":
            attack = sum(each.attack for each in table.enemies if not each.tapped and not each.defender)
            stakes = f"Unblocked enemies have {attack} attack, and {context.names[context.seat]} has {area.hp} HP."
            return Prompt("defend", stakes, "Tap a ringed card to block with it, or end the defence.")
    hint = "Tap a ringed card." if _hand_is_known(context) else "Find the card that was played, or tap a ringed one."
    if table.pathogen_deck:
        hint += " To go on the offensive, tap the pathogens' deck."
        hint += "" if table.enemies else f" The team wins by beating the {table.pathogen_deck} left in it."
    return Prompt("play, attack or end the turn", hint=hint)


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
            searches = _searches(context.cards[move.card].effects)
            sequence = _aimed(f"Play {card[1]}", card, move.target, searches, context)
            if move.target is None and not searches and _hand_is_known(context):
                sequence.shortcut = Shortcut("Play", card[1])
            return sequence
        case moves.Attack():
            unit, enemy = _unit(move.card, context), _unit(move.target, context)
            label, with_all = f"Attack {enemy[1]} with {unit[1]}", Shortcut("Attack with all", enemy[1], move.target)
            return TapSequence(label, [unit, enemy], hint="Tap an enemy to attack it", shortcut=with_all)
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
            elif not searches:
                sequence.shortcut = Shortcut("Use", label.removeprefix("Use "))
            return sequence
        case moves.Offensive():
            return TapSequence("Go on the offensive: bring out a pathogen", [("pathogens", "The pathogen deck")])
        case moves.DiscardCard():
            card = context.card("hand", move.card)
            shortcut = Shortcut("Discard", card[1]) if _hand_is_known(context) else None
            return TapSequence(f"Discard {context.title(move.card)}", [card], shortcut=shortcut)
        case moves.EnterEffect():
            effect = f"effect:{move.effect}", heading(effect_title(move.effect))
            entered = _aimed(f"Enter: {effect[1]}", effect, move.target, move.effect == "search", context)
            entered.free = ("amount",) * (move.amount is not None) + ("trait",) * (move.effect in _TAKE_A_TRAIT)
            return entered
    return default_sequence(move, context)


def _unit(name: str, context: TableContext) -> Tap:
    card, mark, copy = name.partition("#")
    return f"unit:{name}", f"{context.title(card)} {mark}{copy}".rstrip()


def _hand_is_known(context: TableContext) -> bool:
    """An unnamed card could be nearly any of the deck, which is too many buttons."""
    return UNNAMED not in context.table.seats[context.seat].hand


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
