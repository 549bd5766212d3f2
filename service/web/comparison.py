"""How one log of a game differs from another, as one viewer may see it."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from domain.match.events import Event, is_play
from domain.match.match import Match, replay, void_versions
from domain.match.narration import listed, narrate
from domain.match.results import entered_result
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from service.games.queries.chances import WinChances

MAX_SHOWN = 12


class Change(Struct):
    """One move. It is taken back if it has no `now`, and is new or brought back if it has no `was`."""

    version: int | None
    was: str | None
    now: str | None


class Preview(Struct):
    lines: list[str]
    before: list[float]  # each seat's standing
    after: list[float] | None  # None if that depends on hidden cards
    changes: list[Change]  # the first few
    more: int
    taken_back: int
    unchanged: int  # later moves that stay as they were, though a correction is made or undone
    chances: WinChances | None = None  # for the referee


def compare_undo(
    rules: Rules[Any], history: Sequence[Event], to_version: int, viewer: Viewer, names: list[str]
) -> Preview:
    return compare(rules, history, history[:to_version], viewer, names)


def compare(
    rules: Rules[Any],
    history: Sequence[Event],
    log: Sequence[Event],
    viewer: Viewer,
    names: list[str],
    stopped_short: bool = False,
) -> Preview:
    """`log` is `history` with more events, or the start of it. It is `stopped_short` if it ends at a hidden card."""

    def told(event: Event) -> str:
        return narrate(rules, seen_event(rules, event, viewer), names)

    before, after = replay(rules, history), replay(rules, log)
    stood, stands = _plays(history), _plays(log)
    changes, unchanged = [], 0
    for origin, was in stood.items():
        now = stands.get(origin)
        if now is None:
            changes.append(Change(was.version, told(was), None))
        elif now.version == was.version:
            continue
        elif now.move == was.move and told(now) == told(was):
            unchanged += 1
        else:
            changes.append(Change(was.version, told(was), told(now)))
    changes += [Change(None, None, told(event)) for origin, event in stands.items() if origin not in stood]
    if stopped_short:
        lines, standing, unchanged = ["What follows from it depends on hidden cards."], None, 0
    else:
        lines, standing = _outcome(rules, names, before, after), _standing(after)
    shown, taken_back = changes[:MAX_SHOWN], sum(change.now is None for change in changes)
    return Preview(lines, _standing(before), standing, shown, len(changes) - len(shown), taken_back, unchanged)


def _standing(match: Match) -> list[float]:
    """A result alone has scores, but no table to read. Where the lowest score wins, it reads like the score."""
    rules, state = match.rules, match.state
    if result := entered_result(rules.win_rule, state):
        return [score or 0 for score in result.scores or state.totals(rules.seats)]
    return [-each if rules.lowest_score_wins else each for each in rules.standing(state)]


def _plays(events: Sequence[Event]) -> dict[int, Event]:
    """Those that stand, by the version at which each was first entered, since corrections enter moves again."""
    void, origins = void_versions(events), dict[int, int]()
    for event in events:
        origins[event.version] = origins[event.replays] if event.replays else event.version
    return {origins[event.version]: event for event in events if is_play(event.facts) and event.version not in void}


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
