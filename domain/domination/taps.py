from domain.domination import moves
from domain.domination.cards import ABILITY_OF
from domain.domination.turn import MAX_PILES
from domain.extras.taps import Prompt, TableContext, Tap, TapSequence, default_prompt, default_sequence
from domain.extras.words import capital
from domain.match.moves import Move
from domain.match.views import View

_PACK, _DISCARD = ("pack", "The pack"), ("discard", "The discard")
_POWERS = {"steal": "steal two cards", "steal_pile": "steal a pile", "draw_two": "draw two more cards"}


def prompt(view: View, context: TableContext) -> Prompt:
    table = context.table
    if view.chance:
        return default_prompt(view, context)
    if powers := [each for each in table.powers if each.seat == context.seat]:
        stakes = " ".join(
            f"{capital(context.title(each.card))} has a power: "
            f"{'steal one more card' if each.gained else _POWERS[ABILITY_OF[each.card]]}."
            for each in powers
        )
        gained = " Tap a gained card to keep or discard it." if table.gains else ""
        return Prompt("use a power", stakes, f"Tap the card under Power to use it.{gained}")
    if table.gains:
        return Prompt("keep or discard a card", hint="Tap a gained card to keep or discard it.")
    if len(table.seats[context.seat].piles) > MAX_PILES:
        return Prompt("give up one of four piles", hint="Tap the pile to give up.")
    if table.discard:
        return Prompt("draw or take the discard", hint="Tap the pack to draw, or the discard to take it.")
    return Prompt("draw", hint="Tap the pack to draw.")


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    own = context.whose(context.seat)
    keep = "keep", capital(f"{own} piles")
    match move:
        case moves.DrawFromPack():
            return TapSequence("Draw from the pack", [_PACK], at_once=True)
        case moves.TakeDiscard():
            label = f"Take {context.title(move.card)}"
            hint = f"Tap {own} piles to take {context.title(move.card)}"
            return TapSequence(label + _giving_up(own, move.give_up), [_DISCARD, keep], _ask(move.give_up), hint=hint)
        case moves.KeepCard():
            label, taps = f"Keep {context.title(move.card)}", [context.card("gain", move.card), keep]
            hint = f"Tap {own} piles to keep {context.title(move.card)}"
            return TapSequence(label + _giving_up(own, move.give_up), taps, _ask(move.give_up), hint=hint)
        case moves.DiscardCard():
            taps = [context.card("gain", move.card), _DISCARD]
            return TapSequence(f"Discard {context.title(move.card)}", taps, hint="Tap the discard to throw it away")
        case moves.Steal():
            # A pile's cards overlap too much to be tapped one by one, so the pile is tapped, and then a button.
            suit = next(pile.suit for pile in context.table.seats[move.target].piles if move.card in pile.cards)
            label = f"Steal {context.title(move.card)} from {context.names[move.target]}"
            taps = [_power("steal", context), _pile(move.target, suit, context)]
            return TapSequence(label, taps, at_once=False, hint="Tap the pile to steal a card from")
        case moves.StealPile():
            taps = [_power("steal_pile", context), _pile(move.target, move.suit, context)]
            return TapSequence(f"Steal {context.whose(move.target)} {move.suit}", taps, hint="Tap a pile to steal it")
        case moves.DrawTwo():
            taps = [_power("draw_two", context), _PACK]
            return TapSequence("Draw two more", taps, hint="Tap the pack to draw two more")
        case moves.DeclinePower():
            label = f"Decline the power of {context.title(move.card)}"
            return TapSequence(label, [context.card("power", move.card)], gives_up=True)
        case moves.GiveUp():
            return TapSequence(f"Give up {own} {move.suit}", [_pile(context.seat, move.suit, context)])
    return default_sequence(move, context)


def _giving_up(whose: str, suit: str | None) -> str:
    return f", giving up {whose} {suit}" if suit else ""


def _ask(given_up: str | None) -> bool | None:
    """A pile is never given up by a tap that did not name it."""
    return False if given_up else None


def _pile(seat: int, suit: str, context: TableContext) -> Tap:
    return f"pile:{seat}:{suit}", capital(f"{context.whose(seat)} {suit}")


def _power(ability: str, context: TableContext) -> Tap:
    held = (each.card for each in context.table.powers if each.seat == context.seat)
    return context.card("power", next(card for card in held if ABILITY_OF[card] == ability))
