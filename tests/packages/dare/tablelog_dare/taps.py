from tablelog.game import TapSequence, default_sequence
from tablelog_dare.play import Stake


def tap_sequence(move, context):
    if isinstance(move, Stake):
        return TapSequence(f"Stake {context.title(move.card)}", [context.card("hand", move.card), ("die", "The die")])
    return default_sequence(move, context)
