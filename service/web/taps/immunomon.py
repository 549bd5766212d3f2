from collections.abc import Sequence

from domain.immunomon import moves
from domain.immunomon.effects import PATHOGENS_EFFECTS, PLAYERS_EFFECTS, Search, name_of
from domain.match.moves import Move
from service.web.taps.way import Scene, Tap, Way, plain_way
from service.web.wording import heading, words

_TAKE_A_TRAIT = {name_of(kind) for kind in (*PLAYERS_EFFECTS, *PATHOGENS_EFFECTS) if "trait" in kind.__struct_fields__}


def way(move: Move, scene: Scene) -> Way:
    match move:
        case moves.ChooseDeck():
            return Way(f"Take the {move.deck} deck")
        case moves.PickNumber():
            return Way(str(move.number))
        case moves.Play(precursor=str(precursor)):
            card, unit = scene.card("hand", move.card), _unit(precursor, scene)
            return Way(f"Play {card[1]} in place of {unit[1]}", [card, unit])
        case moves.Play():
            card = scene.card("hand", move.card)
            return _aimed(f"Play {card[1]}", card, move.target, _searches(scene.cards[move.card].effects), scene)
        case moves.Attack():
            unit, enemy = _unit(move.card, scene), _unit(move.target, scene)
            return Way(f"Attack {enemy[1]} with {unit[1]}", [unit, enemy])
        case moves.Defend():
            unit, enemy = _unit(move.card, scene), _unit(move.target, scene)
            return Way(f"Defend against {enemy[1]} with {unit[1]}", [unit, enemy])
        case moves.Use():
            unit, abilities = _unit(move.card, scene), scene.cards[move.card.partition("#")[0]].abilities
            searches = any(_searches(each.effects) for each in abilities if each.name == move.ability)
            label = f"Use {unit[1]}" + (f": {words(move.ability)}" if move.ability else "")
            return _aimed(label, unit, move.target, searches, scene)
        case moves.Offensive():
            return Way("Go on the offensive", [("pathogens", "The pathogen deck")])
        case moves.DiscardCard():
            return Way(f"Discard {scene.title(move.card)}", [scene.card("hand", move.card), ("discard", "Discards")])
        case moves.EnterEffect():
            effect = f"effect:{move.effect}", heading(move.effect)
            entered = _aimed(f"Enter {words(move.effect)}", effect, move.target, move.effect == "search", scene)
            entered.free = ("amount",) * (move.amount is not None) + ("trait",) * (move.effect in _TAKE_A_TRAIT)
            return entered
    return plain_way(move, scene)


def _unit(name: str, scene: Scene) -> Tap:
    card, mark, copy = name.partition("#")
    return f"unit:{name}", f"{scene.title(card)} {mark}{copy}".rstrip()


def _searches(effects: Sequence[object]) -> bool:
    return any(isinstance(effect, Search) for effect in effects)


def _aimed(label: str, first: Tap, target: str | None, searches: bool, scene: Scene) -> Way:
    if target is None:
        return Way(f"{label}, finding nothing" if searches else label, [first])
    if searches:
        return Way(f"{label} to find {scene.title(target)}", [first, (f"find:{target}", f"Find {scene.title(target)}")])
    unit = _unit(target, scene)
    return Way(f"{label} on {unit[1]}", [first, unit])
