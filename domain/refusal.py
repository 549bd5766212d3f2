from domain.message import Explained


class Refusal(Explained):
    """A command that is against the rules: `Refusal("target_immune", "{Seat} is immune.", seat=1)`.

    With no values, the detail is a finished sentence, which the console shows as it is.
    """

    waivable = False  # whether the referee could let the move stand
