"""Whom a game waits for after each event. It is served with the event, and is no part of the hashed bytes."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from domain.match.events import Event
from domain.match.match import Match, Status, replay, rewinds
from domain.match.rules import Rules


class Progress(Struct, frozen=True, omit_defaults=True, gc=False):
    scores: tuple[int, ...] = ()  # empty until anything is scored
    to_vote: tuple[int, ...] = ()
    deadline: str | None = None
    live: bool = True  # false for an import, a simulation or a result


Awaited = tuple[Status, Sequence[int], Progress]  # the view's `status` and `to_act`, and the rest

_NO_PROGRESS = Progress()


def awaited(match: Match) -> Awaited:
    state, proceedings, progress = match.state, match.proceedings, _NO_PROGRESS
    if state.round_scores or state.adjustments or state.ended or proceedings.proposals or proceedings.clock:
        scores = tuple(state.totals(match.rules.seats))
        to_vote = _voters(match) if proceedings.proposals else ()
        progress = Progress(scores, to_vote, match.deadline, state.ended != "result_only")
    return match.status, tuple(match.awaited()), progress


def _voters(match: Match) -> tuple[int, ...]:
    return tuple(sorted({seat for proposal in match.proceedings.proposals.values() for seat in proposal.waiting}))


def not_live(then: Awaited) -> Awaited:
    return then[0], then[1], replace(then[2], live=False)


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
