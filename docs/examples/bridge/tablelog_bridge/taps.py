"""How each move is made on the console's table. The keys are those of the pieces in table.html."""

from tablelog.game import Move, PlayCard, Prompt, TableContext, TapSequence, View, default_prompt, default_sequence, use
from tablelog_bridge.moves import AcceptClaim, Call, ClaimTricks, RejectClaim
from tablelog_bridge.words import STRAINS, bid_title

_BUTTONS = {"P": "Pass", "X": "Double", "XX": "Redouble"}


def prompt(view: View, context: TableContext) -> Prompt:
    table = context.table
    if view.chance:
        return default_prompt(view, context)
    if table.contract is None:
        return Prompt("call", hint="Tap a level, then a suit.")
    if table.claim:
        return Prompt("answer a claim", f"The claim is that declarer takes {table.claim.tricks} in all.")
    if table.on_turn == table.dummy:
        return Prompt("play from dummy", hint="Tap one of dummy's cards.")
    return Prompt("play a card")


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    match move:
        case Call() if move.call in _BUTTONS:
            return TapSequence(_BUTTONS[move.call])
        case Call():
            level, strain = move.call[0], move.call[1]
            taps = [(f"level:{level}", f"Level {level}"), (f"strain:{strain}", STRAINS[strain])]
            return TapSequence(f"Bid {bid_title(move.call)}", taps, hint="Tap a suit, or NT, to bid it")
        case PlayCard():
            source = " from dummy" if context.table.on_turn == context.table.dummy else ""
            return TapSequence(f"Play {context.title(move.card)}{source}", [context.card("card", move.card)])
        case ClaimTricks():
            return TapSequence("Claim for declarer, in all", [use("claim", "Claim")])
        case AcceptClaim():
            return TapSequence("Accept")
        case RejectClaim():
            return TapSequence("Reject")
    return default_sequence(move, context)
