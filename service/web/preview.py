"""What a command would do to a game, worked out from its dry run."""

from collections.abc import Sequence
from typing import Any

from domain.match.commands import ProposeUndo
from domain.match.events import Event
from domain.match.facts import Proposed
from domain.match.narration import narrate
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from service.games.cache.history import DECISION_WORK
from service.games.commands.handler import CommandResult
from service.web.comparison import Preview, compare, compare_undo
from service.web.session import GameSession


def _viewer(session: GameSession) -> Viewer:
    return Viewer(session.caller.seat if session.asked_seat is None else session.asked_seat, session.over)


def sentence(session: GameSession, event: Event) -> str:
    """As the caller may read it now, with no look at a hand that the page does not show."""
    return narrate(session.rules, seen_event(session.rules, event, _viewer(session)), session.names)


async def preview(session: GameSession, dry_run: CommandResult) -> Preview:
    new = dry_run.events
    history = session.history(new[0].version - 1)
    stopped_short = dry_run.view is not None and dry_run.view.version == history.version
    shown = await session.games.histories.run(
        history, _preview, new, _viewer(session), session.names, stopped_short, extra_work=DECISION_WORK * len(new)
    )
    shown.chances = dry_run.win_chances
    return shown


def _preview(
    rules: Rules[Any], history: list[Event], new: Sequence[Event], viewer: Viewer, names: list[str], stopped_short: bool
) -> Preview:
    first = new[0]
    if isinstance(first.move, ProposeUndo):
        shown = compare_undo(rules, history, first.move.to_version, viewer, names)
        shown.lines.insert(0, "This happens once the other players have accepted.")
        return shown
    shown = compare(rules, history, [*history, *new], viewer, names, stopped_short)
    if not stopped_short and any(isinstance(fact, Proposed) and fact.voters for fact in first.facts):
        shown.lines.insert(0, "This is put to the players' vote, and happens once they have accepted.")
    return shown
