"""A game known only by its result: its creation, and then one command that says how it came out."""

from typing import Any

from domain.match import facts
from domain.match.commands import EnterResult
from domain.match.match import Match
from domain.match.rules import Rules
from domain.match.state import State
from domain.match.step import Step
from domain.match.winning import WinRule
from domain.refusal import Refusal

RESULT_VERSION = 2


def enter_result(match: Match, result: EnterResult, step: Step) -> None:
    rules = match.rules
    if step.version != RESULT_VERSION or rules.setup.dealing != "table":
        raise Refusal("not_a_result", "A result stands alone: it is for a table game in which nothing else is entered.")
    winners = result_winners(rules.win_rule, rules.title, result)
    step.emit(facts.ResultEntered(result.scores, result.places))
    step.emit(facts.Finished(winners))


def result_winners(rule: WinRule, title: str, result: EnterResult) -> tuple[int, ...]:
    """Who won, if the scores, places and winners that are given agree. To name a winner is to name the side."""
    for name, given in (("scores", result.scores), ("places", result.places)):
        if given and len(given) != rule.seats:
            raise _invalid(f"`{name}` must have one number for each of the {rule.seats} players, not {len(given)}.")
    named = None if result.winners is None else rule.with_partners(result.winners)
    if named and named[-1] >= rule.seats:
        raise _invalid(f"`winners` are seats, which run from 0 to {rule.seats - 1}.")
    if rule.wins == "together":
        if named is None or len(named) not in (0, rule.seats) or len(set(result.places)) > 1:
            raise _invalid(f"In {title} all win or all lose, so the winners must be every player or none.")
        return named
    for side in rule.partnerships:
        if result.places and len({result.places[seat] for seat in side}) > 1:
            seats = " and ".join(map(str, side))
            raise _invalid(f"In {title} seats {seats} are partners, so `places` must give them the same place.")
    first = rule.best([-place for place in result.places])
    winners = named if named is not None else first or (result.scores and rule.leaders(result.scores))
    if not winners:
        raise _invalid(f"A result of {title} needs its scores, its places or a winner.")
    if first and first != winners:
        raise Refusal("result_differs", "The winners are not the players in first place.")
    if rule.on_points and result.scores and not _scores_agree(rule, result, winners):
        best = "lowest" if rule.wins == "low" else "highest"
        raise Refusal("result_differs", f"{title} goes by the {best} score, but the winners or places do not.")
    return winners


def _scores_agree(rule: WinRule, result: EnterResult, winners: tuple[int, ...]) -> bool:
    """A table may break a tie in its own way, but a worse score never comes before a better one."""
    placed = list(zip(result.places, rule.merits(result.scores), strict=False))
    overtaken = any(place <= other and merit < theirs for place, merit in placed for other, theirs in placed)
    return not overtaken and set(winners) <= set(rule.leaders(result.scores))


def _invalid(detail: str) -> Refusal:
    return Refusal("invalid_result", detail)


def goes_by_scores(rule: WinRule, state: State) -> bool:
    """Whether the scores decided this result, and not places or winners who were only named."""
    if rule.wins == "together" or not state.round_scores:
        return False
    return rule.on_points or (not state.places and state.winners == rule.leaders(state.totals(rule.seats)))


def standing(rules: Rules[Any], state: State) -> list[int]:
    """`rules.standing`, which reads the table; or, for a result, the number of seats that each seat beat."""
    if state.ended != "result_only":
        return rules.standing(state)
    rule = rules.win_rule
    counts_scores = state.round_scores and (rule.on_points or not state.places)
    scores = rule.merits(state.totals(rule.seats) if counts_scores else [0] * rule.seats)
    merits = [(score, -place) for score, place in zip(scores, state.places or [0] * rule.seats, strict=True)]
    return [sum(merit > other for other in merits) for merit in merits]


def check_result_stays(state: State, to_version: int) -> None:
    if state.ended == "result_only" and to_version < RESULT_VERSION:
        raise Refusal("result_only", "This game is only a result. Adjust a score, or void it and enter it again.")
