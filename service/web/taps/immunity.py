from domain.immunity.moves import Play, Waste
from domain.match.moves import Move
from service.web.taps.sequence import TableContext, TapSequence, default_sequence


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    match move:
        case Play():
            owner = "your" if move.target == context.seat else f"{context.names[move.target]}'s"
            top = context.title(context.table.seats[move.target].camps[move.camp].top).partition(" ")[2]
            lying = {None: "", True: " sideways", False: " upright"}[move.sideways]
            camp = f"camp:{move.target}:{move.camp}", f"{owner} {top}"
            return TapSequence(
                f"Play {context.title(move.card)}{lying} on {camp[1]}", [context.card(move.source, move.card), camp]
            )
        case Waste():
            return TapSequence(
                f"Waste {context.title(move.card)}", [context.card("water", move.card), ("waste", "Your waste")]
            )
    return default_sequence(move, context)
