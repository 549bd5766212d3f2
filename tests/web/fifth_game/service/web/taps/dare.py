from domain.dare.play import Stake
from service.web.taps.sequence import TapSequence, default_sequence


def tap_sequence(move, context):
    if isinstance(move, Stake):
        return TapSequence(f"Stake {context.title(move.card)}", [context.card("hand", move.card), ("die", "The die")])
    return default_sequence(move, context)
