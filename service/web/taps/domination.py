from domain.domination import moves
from domain.domination.cards import ABILITY_OF
from domain.match.moves import Move
from service.web.taps.way import Scene, Tap, Way, plain_way

_KEEP, _DISCARD = ("keep", "Your piles"), ("discard", "The discard")


def way(move: Move, scene: Scene) -> Way:
    match move:
        case moves.DrawFromPack():
            return Way("Draw from the pack", [("pack", "The pack")], at_once=True)
        case moves.TakeDiscard():
            return Way(f"Take {scene.title(move.card)}{_giving_up(move.give_up)}", [_DISCARD, _KEEP])
        case moves.KeepCard():
            label = f"Keep {scene.title(move.card)}{_giving_up(move.give_up)}"
            return Way(label, [scene.card("gain", move.card), _KEEP])
        case moves.DiscardCard():
            return Way(f"Discard {scene.title(move.card)}", [scene.card("gain", move.card), _DISCARD])
        case moves.Steal():
            label = f"Steal {scene.title(move.card)} from {scene.names[move.target]}"
            return Way(label, [_power("steal", scene), scene.card("card", move.card)])
        case moves.StealPile():
            pile = f"pile:{move.target}:{move.suit}", f"{scene.names[move.target]}'s {move.suit}"
            return Way(f"Steal {pile[1]}", [_power("steal_pile", scene), pile])
        case moves.DrawTwo():
            return Way("Draw two more", [_power("draw_two", scene), ("pack", "The pack")])
        case moves.DeclinePower():
            return Way(f"Decline the power of {scene.title(move.card)}", [scene.card("power", move.card)])
        case moves.GiveUp():
            return Way(f"Give up your {move.suit}", [(f"pile:{scene.seat}:{move.suit}", f"Your {move.suit}")])
    return plain_way(move, scene)


def _giving_up(suit: str | None) -> str:
    return f", giving up your {suit}" if suit else ""


def _power(ability: str, scene: Scene) -> Tap:
    cards = [each.card for each in scene.table.powers if each.seat == scene.seat and ABILITY_OF[each.card] == ability]
    return scene.card("power", cards[0])
