class Refusal(Exception):
    """A command that is against the rules. `code` is stable; `detail` is for a player to read.

    A detail calls players by seat, never by name, because refusals are stored and names can be erased.
    """

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.waivable = False  # whether the referee could let the move stand
