"""What a command would do to a game, worked out from its dry run."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.commands import ProposeUndo
from domain.match.events import Event, is_play
from domain.match.facts import Proposed
from domain.match.match import Match, replay, void_versions
from domain.match.narration import listed, narrate
from domain.match.results import is_result_only
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from service.games.cache.history import DECISION_WORK
from service.games.commands.handler import CommandResult
from service.games.queries.chances import WinChances
from service.web.session import GameSession

MAX_SHOWN = 12


class Change(Struct):
    """One move. It is taken back if it has no `now`, and is new or brought back if it has no `was`."""

    version: int | None
    was: str | None
    now: str | None


class Preview(Struct):
    lines: list[str]
    before: list[int]  # each seat's standing
    after: list[int] | None  # None if that depends on hidden cards
    changes: list[Change]  # the first few
    more: int
    taken_back: int
    unchanged: int  # later moves that a correction enters again as they were
    chances: WinChances | None = None  # for the referee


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
    def told(event: Event) -> str:
        return narrate(rules, seen_event(rules, event, viewer), names)

    new = list(new)
    first = new[0]
    lines, log = [], [*history, *new]
    if isinstance(first.move, ProposeUndo):
        log = history[: first.move.to_version]
        lines.append("This happens once the other players have accepted.")
    elif any(isinstance(fact, Proposed) and fact.voters for fact in first.facts):
        lines.append("This is put to the players' vote, and happens once they have accepted.")
    before, after = replay(rules, history), replay(rules, log)
    stood, stands = _plays(history), _plays(log)
    successors = {event.replays: event for event in new if event.replays}
    changes, unchanged = [], 0
    for version in sorted(stood.keys() - stands.keys()):
        was = told(stood[version])
        successor = successors.get(version)
        now = told(successor) if successor else None
        if successor and was == now and successor.move == stood[version].move:
            unchanged += 1
        else:
            changes.append(Change(version, was, now))
    added = [
        stands[version]
        for version in sorted(stands.keys() - stood.keys())
        if not stands[version].replays or version <= len(history)
    ]
    changes += [Change(None, None, told(event)) for event in added]
    if stopped_short:
        lines, standing = ["What follows from it depends on hidden cards."], None
    else:
        lines, standing = lines + _outcome(rules, names, before, after), _standing(after)
    shown, taken_back = changes[:MAX_SHOWN], sum(change.now is None for change in changes)
    more, unchanged = len(changes) - len(shown), 0 if stopped_short else unchanged
    return Preview(lines, _standing(before), standing, shown, more, taken_back, unchanged)


def _standing(match: Match) -> list[int]:
    """A result alone has scores, but no table to read. Where the lowest score wins, it reads like the score."""
    rules, state = match.rules, match.state
    if is_result_only(state):
        return state.totals(rules.seats)
    return [-each if rules.lowest_score_wins else each for each in rules.standing(state)]


def _plays(events: Sequence[Event]) -> dict[int, Event]:
    void = void_versions(events)
    return {event.version: event for event in events if is_play(event.facts) and event.version not in void}


def _outcome(rules: Rules[Any], names: Sequence[str], before: Match, after: Match) -> list[str]:
    def winners(match: Match) -> str:
        return listed([names[seat] for seat in match.state.winners]) or "nobody"

    if after.state.voided and not before.state.voided:
        return ["The game will have no winner, and will count nowhere."]
    if before.state.voided and after.over and not after.state.voided:
        return [f"The game will be {after.status} again, and {winners(after)} will have won."]
    if before.over and not after.over:
        won = f", which {winners(before)} had won" if before.state.winners else ""
        redealt = " Cards not yet drawn are shuffled afresh." if rules.setup.dealing == "server" else ""
        return [f"This reopens the game{won}.{redealt}"]
    if after.over and not before.over:
        return [f"This ends the game, and {winners(after)} will have won."]
    if before.state.winners != after.state.winners:
        return [f"This changes the winner from {winners(before)} to {winners(after)}."]
    return []
