"""A game known only by its result: its creation, and then one command that says how it came out."""

from collections.abc import Sequence
from typing import Any

from domain.match import facts
from domain.match.commands import EnterResult
from domain.match.match import Match
from domain.match.rules import Rules
from domain.match.state import State
from domain.match.step import Step
from domain.refusal import Refusal

RESULT_VERSION = 2


def enter_result(match: Match, result: EnterResult, step: Step) -> None:
    rules = match.rules
    if step.version != RESULT_VERSION or rules.setup.dealing != "table":
        raise Refusal("not_a_result", "A result stands alone: it is for a table game in which nothing else is entered.")
    for name, given in (("scores", result.scores), ("places", result.places)):
        if given and len(given) != rules.seats:
            raise _invalid(f"`{name}` must have one number for each of the {rules.seats} players, not {len(given)}.")
    winners = _winners(rules, result)
    step.emit(facts.ResultEntered(result.scores, result.places))
    step.emit(facts.Finished(winners))


def _winners(rules: Rules[Any], result: EnterResult) -> tuple[int, ...]:
    named = None if result.winners is None else tuple(sorted(set(result.winners)))
    if named and named[-1] >= rules.seats:
        raise _invalid(f"`winners` are seats, which run from 0 to {rules.seats - 1}.")
    if rules.cooperative:
        if named is None or len(named) not in (0, rules.seats) or len(set(result.places)) > 1:
            raise _invalid(f"In {rules.title} all win or all lose, so the winners must be every player or none.")
        return named
    first = _best([-place for place in result.places])
    winners = named if named is not None else first or _best(result.scores)
    if not winners:
        raise _invalid(f"A result of {rules.title} needs its scores, its places or a winner.")
    if first and first != winners:
        raise Refusal("result_differs", "The winners are not the players in first place.")
    if rules.won_on_points and result.scores:
        _check_scores_agree(rules, result, winners)
    return winners


def _check_scores_agree(rules: Rules[Any], result: EnterResult, winners: tuple[int, ...]) -> None:
    """A table may break a tie in its own way, but a lower score never comes before a higher one."""
    placed = list(zip(result.places, result.scores, strict=False))
    overtaken = any(place <= other and score < theirs for place, score in placed for other, theirs in placed)
    if overtaken or not set(winners) <= set(_best(result.scores)):
        raise Refusal("result_differs", f"{rules.title} goes by the highest score, but the winners or places do not.")


def _best(values: Sequence[int]) -> tuple[int, ...]:
    return tuple(seat for seat, value in enumerate(values) if value == max(values))


def _invalid(detail: str) -> Refusal:
    return Refusal("invalid_result", detail)


def adjust_result(rules: Rules[Any], target: int, points: int, step: Step) -> None:
    """If the scores decided the game and others now lead, they win it. Winners who were only named stay."""
    state = step.state
    leaders = _best(state.totals(rules.seats))
    decided_by_scores = _goes_by_scores(rules, state) and state.status == "finished"
    step.emit(facts.ScoreAdjusted(target, points))
    if decided_by_scores and (now := _best(state.totals(rules.seats))) != leaders:
        step.emit(facts.Finished(now))


def _goes_by_scores(rules: Rules[Any], state: State) -> bool:
    if rules.cooperative or not state.round_scores:
        return False
    return rules.won_on_points or (not state.places and state.winners == _best(state.totals(rules.seats)))


def standing(rules: Rules[Any], state: State) -> list[int]:
    """`rules.standing`, which reads the table; or, for a result, the number of seats that each seat beat."""
    if state.ended != "result_only":
        return rules.standing(state)
    counts_scores = state.round_scores and (rules.won_on_points or not state.places)
    scores = state.totals(rules.seats) if counts_scores else [0] * rules.seats
    merits = [(score, -place) for score, place in zip(scores, state.places or [0] * rules.seats, strict=True)]
    return [sum(merit > other for other in merits) for merit in merits]


def check_result_stays(state: State, to_version: int) -> None:
    if state.ended == "result_only" and to_version < RESULT_VERSION:
        raise Refusal("result_only", "This game is only a result. Adjust a score, or void it and enter it again.")
