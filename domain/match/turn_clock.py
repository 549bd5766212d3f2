"""The clock of a game that has `turn_s`. It runs on the times that the events record, so a record can be checked."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from domain.match import facts
from domain.match.facts import Fact, Procedure


class TurnClock(Struct):
    """Times are written as the log writes them, so they compare as text."""

    due: str = ""  # as of the start of the pause, if there is one
    paused_at: str = ""

    def note(self, caused: Sequence[Fact], at: str, turn_s: int) -> None:
        """Any play or undo gives the full time again. Proposals, votes, rulings and adjustments give none."""
        kinds = set(map(type, caused))
        plays = any(not issubclass(kind, Procedure) for kind in kinds) and facts.ScoreAdjusted not in kinds
        if plays or facts.Undone in kinds:
            # A correction plays moves again under their old times, which must not set the clock back.
            self.due = max(self.due, _moved(self.paused_at or at, timedelta(seconds=turn_s)))
        elif facts.Paused in kinds:
            self.paused_at = at
        elif facts.Resumed in kinds:
            self.due = _moved(self.due, datetime.fromisoformat(at) - datetime.fromisoformat(self.paused_at))
            self.paused_at = ""


def _moved(time: str, by: timedelta) -> str:
    moment = datetime.fromisoformat(time)
    try:
        moment += by
    except OverflowError:  # only a made-up record is this near the calendar's end
        return time
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
