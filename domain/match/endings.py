"""Calling time, leaving, adjusting a score, and which of the referee's decisions the seats cannot vote away."""

from typing import Any

from domain.match import facts
from domain.match.events import Event
from domain.match.play import advance
from domain.match.results import goes_by_scores
from domain.match.rules import Rules
from domain.match.step import Step


def call_time(rules: Rules[Any], step: Step) -> None:
    step.emit(facts.TimeCalled())
    _finish_as_it_lies(rules, step)


def leave_game(rules: Rules[Any], seat: int, how: facts.Leaving, step: Step) -> None:
    """The game goes on without the seat, unless it cannot."""
    step.emit(facts.SeatLeft(seat, how))
    if rules.hidden_cards:
        step.reach_hidden()  # its hidden cards may now be turned up
    rule = rules.win_rule
    whole_sides = {rule.side_of(each) for each in rule.contenders(step.state.left)}
    if rules.ends_when_seat_leaves or (rule.partnerships and len(whole_sides) < 2):
        _finish_as_it_lies(rules, step)
    else:
        rules.leave(step.state, seat, step)
        advance(step)


def adjust_score(rules: Rules[Any], target: int, points: int, step: Step) -> None:
    """Partners share their score, so each gets the points. If points decided the game, they decide it again."""
    state, rule = step.state, rules.win_rule
    leaders = rule.leaders(state.totals(rule.seats))
    decided_by_scores = state.status == "finished" and goes_by_scores(rule, state)
    for seat in rule.side_of(target):
        step.emit(facts.ScoreAdjusted(seat, points))
    if state.ended != "result_only":
        if state.status == "finished" and rule.on_points:
            step.finish_on_points()
    elif decided_by_scores and (now := rule.leaders(state.totals(rule.seats))) != leaders:
        step.emit(facts.Finished(now))  # a tie that the table broke in its own way stands until the lead changes


def _finish_as_it_lies(rules: Rules[Any], step: Step) -> None:
    state, rule = step.state, rules.win_rule
    rules.score_round_in_play(state, step)
    if rules.cooperative:
        step.emit(facts.Finished(()))  # a team that had won would not be playing any more
    elif rules.won_on_points:
        step.finish_on_points()
    else:
        seats = set(rules.in_play(state)).intersection(rule.contenders(state.left))
        step.emit(facts.Finished(rule.best(rule.by_side(rules.standing(state)), seats)))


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
