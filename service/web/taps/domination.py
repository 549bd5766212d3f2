from domain.domination import moves
from domain.domination.cards import ABILITY_OF
from domain.match.moves import Move
from service.web.taps.sequence import TableContext, Tap, TapSequence, default_sequence

_KEEP, _DISCARD = ("keep", "Your piles"), ("discard", "The discard")


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    match move:
        case moves.DrawFromPack():
            return TapSequence("Draw from the pack", [("pack", "The pack")], at_once=True)
        case moves.TakeDiscard():
            return TapSequence(f"Take {context.title(move.card)}{_giving_up(move.give_up)}", [_DISCARD, _KEEP])
        case moves.KeepCard():
            label = f"Keep {context.title(move.card)}{_giving_up(move.give_up)}"
            return TapSequence(label, [context.card("gain", move.card), _KEEP])
        case moves.DiscardCard():
            return TapSequence(f"Discard {context.title(move.card)}", [context.card("gain", move.card), _DISCARD])
        case moves.Steal():
            label = f"Steal {context.title(move.card)} from {context.names[move.target]}"
            return TapSequence(label, [_power("steal", context), context.card("card", move.card)])
        case moves.StealPile():
            pile = f"pile:{move.target}:{move.suit}", f"{context.names[move.target]}'s {move.suit}"
            return TapSequence(f"Steal {pile[1]}", [_power("steal_pile", context), pile])
        case moves.DrawTwo():
            return TapSequence("Draw two more", [_power("draw_two", context), ("pack", "The pack")])
        case moves.DeclinePower():
            return TapSequence(f"Decline the power of {context.title(move.card)}", [context.card("power", move.card)])
        case moves.GiveUp():
            return TapSequence(f"Give up your {move.suit}", [(f"pile:{context.seat}:{move.suit}", f"Your {move.suit}")])
    return default_sequence(move, context)


def _giving_up(suit: str | None) -> str:
    return f", giving up your {suit}" if suit else ""


def _power(ability: str, context: TableContext) -> Tap:
    cards = [
        each.card for each in context.table.powers if each.seat == context.seat and ABILITY_OF[each.card] == ability
    ]
    return context.card("power", cards[0])
