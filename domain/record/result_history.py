"""What a checked log says in a player's words: its result, and what was changed after it was played.

A hash proves that an entry is still there, not that it still stands. So every check tells this too.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from msgspec import Struct

from domain.match.control import ControlCommand
from domain.match.events import Event
from domain.match.facts import Undone
from domain.match.match import Match, replay, rewinds, void_versions
from domain.match.narration import counted, narrate
from domain.match.results import result_view
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from domain.message import listed
from domain.record.check import Checker

MAX_MENDS_TOLD = 10  # of one correction


class Revision(Struct):
    """An undo, a correction, an adjustment or a referee's ending. `undone` if a later undo took it back."""

    version: int
    type: str
    summary: str
    reason: str | None
    undone: bool


class ResultHistory(Struct):
    """`result` is how the game stands at the end of the log, and `result_then` how it stood at version `since`.

    `revisions` are those after that version. With no receipt `since` is 0.
    """

    result: str
    since: int
    result_then: str | None
    revisions: list[Revision]


def names_in(checked: Checker) -> list[str]:
    texts = checked.entries[0].texts
    seats = range(checked.match.rules.seats)
    return [texts[key].text if (key := f"name:{seat}") in texts else "An erased player" for seat in seats]


def result_history(checked: Checker, since: int = 0) -> ResultHistory:
    """It names no card that a spectator may not see."""
    names, match = names_in(checked), checked.match
    if checked.sealed:
        result, then = "The game is still in play.", None
    else:
        result = _result(match, names)
        then = _result(replay(match.rules, checked.events[:since]), names) if since else None
    void, revisions = void_versions(checked.events), []
    for event in checked.events[since:]:
        decided = isinstance(event.move, ControlCommand) and event.move.referee_undoes and not event.replays
        if decided or rewinds(event):
            summary = " ".join([_told(checked, event, names), *_mends(checked, event, names)])
            reason = checked.entries[event.version - 1].texts.get("reason")
            text = reason.text if reason else None
            revisions.append(Revision(event.version, event.type, summary, text, event.version in void))
    return ResultHistory(result, since, then, revisions)


def _result(match: Match, names: list[str]) -> str:
    state = match.state
    if state.voided:
        return "The game is void."
    if not match.over:
        outcome = "The game is still in play."
    elif state.status == "abandoned":
        outcome = "The game was abandoned."
    else:
        outcome = f"{listed([names[seat] for seat in state.winners]) or 'Nobody'} won."
    if not state.round_scores and not state.adjustments:
        return outcome
    entered = result_view(match.rules, state)
    totals = (entered and entered.exact_scores) or state.totals(len(names))
    scores = ", ".join(f"{name} {total}" for name, total in zip(names, totals, strict=True) if total is not None)
    return f"{outcome} Scores: {scores}."


def _told(checked: Checker, event: Event, names: list[str]) -> str:
    rules, viewer = checked.match.rules, Viewer(None, checked.match.over and not checked.sealed)
    with suppress(LookupError, ValueError):  # after a sealed event, the rules have not vouched for its seats
        return narrate(rules, seen_event(rules, event, viewer), names)
    return "This entry cannot be read."


def _mends(checked: Checker, correction: Event, names: list[str]) -> Iterator[str]:
    """The entries that a correction changed or dropped. It plays the others again as they were."""
    undone = next((fact for fact in correction.facts if isinstance(fact, Undone)), None)
    if correction.type != "correction" or undone is None:
        return
    events = checked.events
    later = takewhile(lambda event: not rewinds(event), islice(events, correction.version, None))
    again = {event.replays: event for event in later}
    was = [events[version - 1] for version in undone.voids if 0 < version < correction.version]
    mended = [old for old in was if not (new := again.get(old.version)) or (new.seat, new.move) != (old.seat, old.move)]
    for old in mended[:MAX_MENDS_TOLD]:
        now = f"is now “{_told(checked, again[old.version], names)}”" if old.version in again else "was dropped."
        yield f"Version {old.version}, “{_told(checked, old, names)}”, {now}"
    if len(mended) > MAX_MENDS_TOLD:
        yield f"It changed {counted(len(mended) - MAX_MENDS_TOLD, 'more move')}."
