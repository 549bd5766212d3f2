from domain.extras.taps import Prompt, Shortcut, TableContext, TapSequence, default_prompt, default_sequence
from domain.extras.words import capital
from domain.immunity.moves import EndTurn, Play, Waste
from domain.match.moves import Move
from domain.match.views import View
from domain.standard_cards import JOKER


def prompt(view: View, context: TableContext) -> Prompt:
    if view.chance:
        return default_prompt(view, context)
    if context.table.seats[context.seat].water:
        return Prompt("play or waste the water", hint="Tap a ringed card to play or waste it.")
    if len(view.legal_moves) > 1:
        return Prompt("end the turn", hint="The water is empty: end the turn, or play a ringed card.")
    return Prompt("end the turn", hint="Nothing is left to play.")


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    match move:
        case Play():
            card, camp = context.title(move.card), _camp(move, context)
            source = " from the waste" if move.source == "waste" else ""
            lying = {None: "", True: " sideways", False: " upright"}[move.sideways]
            taps = [context.card(move.source, move.card), (f"camp:{move.target}:{move.camp}", f"On {camp}")]
            label, hint = f"Play {card}{source}{lying} on {camp}", f"Tap a camp to play {card} there"
            # A joker goes on any camp in either way, which is too many buttons.
            shortcut = None if move.card == JOKER else _shortcut(move.card, capital(camp), context)
            return TapSequence(label, taps, hint=hint, shortcut=shortcut)
        case Waste():
            taps = [context.card("water", move.card), ("waste", capital(f"{context.whose(context.seat)} waste"))]
            label, shortcut = f"Waste {context.title(move.card)}", _shortcut(move.card, "Waste", context)
            return TapSequence(label, taps, hint="Tap the waste to put it there", shortcut=shortcut)
        case EndTurn():
            return TapSequence("End turn", draws=True)
    return default_sequence(move, context)


def _shortcut(card: str, place: str, context: TableContext) -> Shortcut | None:
    """A scorekeeper copies a move that has been made. A player needs the table in view to choose one."""
    return None if context.is_own_seat else Shortcut(context.title(card).removeprefix("the "), place)


def _camp(move: Play, context: TableContext) -> str:
    tops = [camp.top for camp in context.table.seats[move.target].camps]
    which = f" in camp {move.camp + 1}" if tops.count(tops[move.camp]) > 1 else ""
    return f"{context.whose(move.target)} {context.title(tops[move.camp]).partition(' ')[2]}{which}"
