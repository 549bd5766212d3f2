"""Calling time, and which of the referee's decisions the seats cannot vote away."""

from typing import Any

from domain.match import facts
from domain.match.events import Event
from domain.match.rules import Rules
from domain.match.step import Step


def call_time(rules: Rules[Any], step: Step) -> None:
    state = step.state
    step.emit(facts.TimeCalled())
    rules.score_round_in_play(state, step)
    if rules.cooperative:
        step.emit(facts.Finished(()))  # a team that had won would not be playing any more
    elif rules.won_on_points:
        step.finish_on_points()
    else:
        standing, seats = rules.standing(state), rules.in_play(state)
        best = max(standing[seat] for seat in seats)
        step.emit(facts.Finished(tuple(seat for seat in seats if standing[seat] == best)))


def referee_decision(event: Event) -> str | None:
    """What the referee decided in this event, if only the referee may undo or restore it."""
    if event.type in ("adjustment", "abandon", "finish", "void"):
        return event.type
    for fact in event.facts:
        if isinstance(fact, facts.SeatLeft) and fact.how == "forfeited":
            return "forfeit"
        if isinstance(fact, facts.Waived):
            return "waiver"
    return None
