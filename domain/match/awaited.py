"""Whom a game waits for after each event. It is served with the event, and is no part of the hashed bytes."""

from collections.abc import Sequence
from typing import Any

from domain.match.events import Event
from domain.match.match import Match, Status, replay, rewinds
from domain.match.rules import Rules
from domain.match.views import to_act

Awaited = tuple[Status, Sequence[int]]  # the view's `status` and `to_act`


def awaited(match: Match) -> Awaited:
    return match.status, tuple(to_act(match))


def awaited_after_each(rules: Rules[Any], events: Sequence[Event]) -> list[Awaited]:
    """As it stood then, whatever was undone later."""
    match, found = Match(rules), []
    for event in events:
        if rewinds(event):
            match = replay(rules, events[: event.version])
        else:
            match.apply(event)
        found.append(awaited(match))
    return found
