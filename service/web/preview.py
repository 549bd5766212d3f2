"""What a command would do to a game, worked out from its dry run."""

import asyncio
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.commands import ProposeUndo
from domain.match.events import Event, is_play
from domain.match.match import Match, replay, void_versions
from domain.match.narration import listed, narrate
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from service.games.commands.handler import CommandResult
from service.web.session import GameSession


class Change(Struct):
    """One move. It is taken back if it has no `now`, and is new or brought back if it has no `was`."""

    version: int | None
    was: str | None
    now: str | None


class Preview(Struct):
    lines: list[str]
    before: list[int]  # each seat's standing
    after: list[int] | None  # None if that depends on hidden cards
    changes: list[Change]
    unchanged: int  # later moves that a correction enters again as they were


def sentence(session: GameSession, event: Event) -> str:
    """As the caller may read it now, with no look at a hand that the page does not show."""
    viewer = Viewer(session.caller.seat if session.asked_seat is None else session.asked_seat, session.over)
    return narrate(session.rules, seen_event(session.rules, event, viewer), session.names)


async def preview(session: GameSession, dry_run: CommandResult) -> Preview:
    history = await session.games.history(session.id, session.rules, dry_run.events[0].version - 1)
    stopped_short = dry_run.view is not None and dry_run.view.version == len(history)
    return await asyncio.to_thread(_preview, session, history, dry_run.events, stopped_short)


def _preview(session: GameSession, history: list[Event], new: Sequence[Event], stopped_short: bool) -> Preview:
    rules, first = session.rules, new[0]
    lines, log = [], [*history, *new]
    if isinstance(first.move, ProposeUndo):
        log = history[: first.move.to_version]
        lines.append("This happens once the other players have accepted.")
    before, after = replay(rules, history), replay(rules, log)
    stood, stands = _plays(history), _plays(log)
    successors = {event.replays: event for event in new if event.replays}
    changes, unchanged = [], 0
    for version in sorted(stood.keys() - stands.keys()):
        was = sentence(session, stood[version])
        successor = successors.get(version)
        now = sentence(session, successor) if successor else None
        if successor and was == now and successor.move == stood[version].move:
            unchanged += 1
        else:
            changes.append(Change(version, was, now))
    added = [
        stands[version]
        for version in sorted(stands.keys() - stood.keys())
        if not stands[version].replays or version <= len(history)
    ]
    changes += [Change(None, None, sentence(session, event)) for event in added]
    if stopped_short:
        return Preview(
            ["What follows from it depends on hidden cards."], rules.standing(before.state), None, changes, 0
        )
    lines += _outcome(rules, session.names, before, after)
    return Preview(lines, rules.standing(before.state), rules.standing(after.state), changes, unchanged)


def _plays(events: Sequence[Event]) -> dict[int, Event]:
    void = void_versions(events)
    return {event.version: event for event in events if is_play(event.facts) and event.version not in void}


def _outcome(rules: Rules[Any], names: Sequence[str], before: Match, after: Match) -> list[str]:
    def winners(match: Match) -> str:
        return listed([names[seat] for seat in match.state.winners]) or "nobody"

    if before.over and not after.over:
        redealt = " Cards not yet drawn are shuffled afresh." if rules.setup.dealing == "server" else ""
        return [f"This reopens the game, which {winners(before)} had won.{redealt}"]
    if after.over and not before.over:
        return [f"This ends the game, and {winners(after)} will have won."]
    if before.state.winners != after.state.winners:
        return [f"This changes the winner from {winners(before)} to {winners(after)}."]
    return []
