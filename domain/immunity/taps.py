from domain.extras.taps import TableContext, TapSequence, default_sequence
from domain.extras.words import capital
from domain.immunity.moves import Play, Waste
from domain.match.moves import Move


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    match move:
        case Play():
            card, camp = context.title(move.card), _camp(move, context)
            source = " from the waste" if move.source == "waste" else ""
            lying = {None: "", True: " sideways", False: " upright"}[move.sideways]
            taps = [context.card(move.source, move.card), (f"camp:{move.target}:{move.camp}", f"On {camp}")]
            return TapSequence(f"Play {card}{source}{lying} on {camp}", taps, hint=f"Tap a camp to play {card} there")
        case Waste():
            taps = [context.card("water", move.card), ("waste", capital(f"{context.whose(context.seat)} waste"))]
            return TapSequence(f"Waste {context.title(move.card)}", taps, hint="Tap the waste to put it there")
    return default_sequence(move, context)


def _camp(move: Play, context: TableContext) -> str:
    tops = [camp.top for camp in context.table.seats[move.target].camps]
    which = f" in camp {move.camp + 1}" if tops.count(tops[move.camp]) > 1 else ""
    return f"{context.whose(move.target)} {context.title(tops[move.camp]).partition(' ')[2]}{which}"
