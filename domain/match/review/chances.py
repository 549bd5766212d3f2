"""Each seat's chance of winning from one state."""

from functools import cache
from hashlib import sha256
from math import exp
from operator import mul
from typing import Any

import msgspec

from domain.match.parts.review import Evaluator
from domain.match.rules import Rules
from domain.match.state import State
from domain.match.winning import WinRule

METHOD = 1  # raise it when a change of code would give another review with the same weights
_MAX_STRENGTH = 30.0  # so that no position in play is called certain, and `exp` cannot overflow


def model_version(game: type[Rules[Any]]) -> str:
    """Changes whenever a review of the same game would."""
    evaluator = game.evaluator_type
    if evaluator is None:
        return f"{METHOD}-standings"
    fitted = msgspec.json.encode([evaluator.weights, list(evaluator.sharpness.items())], order="sorted")
    return f"{METHOD}-{sha256(fitted).hexdigest()[:12]}"


def win_shares(rules: Rules[Any], state: State) -> list[float]:
    """The statistics' `win` in a finished game: winning sides share 1, and each partner has all of a share."""
    return rules.win_rule.shares(state.winners)


def win_chances(rules: Rules[Any], state: State) -> list[float]:
    """Each seat's expected `win`. It reads hidden cards. An abandoned game is judged as it lay."""
    if state.status == "finished":
        return win_shares(rules, state)
    evaluator = rules.review_evaluator
    strengths = _by_model(evaluator, state) if evaluator else _by_standing(rules, state)
    if rules.partnerships:
        return _side_chances(rules.win_rule, strengths, state.left)
    chances = [0.0] * rules.seats
    if strengths and rules.cooperative:
        together = 1 / (1 + exp(-max(-_MAX_STRENGTH, min(_MAX_STRENGTH, *strengths.values()))))
        for seat in rules.seated(state):
            chances[seat] = together
    elif strengths:
        best = max(strengths.values())
        for seat, strength in strengths.items():
            chances[seat] = exp(max(strength - best, -_MAX_STRENGTH))
        total = sum(chances)
        chances = [each / total for each in chances]
    return chances


def _side_chances(rule: WinRule, strengths: dict[int, float], left: list[int]) -> list[float]:
    """A side's strength is the mean of its seats' rows, and each partner has the side's chance."""
    rows = {
        rule.side_of(seat): [strengths[each] for each in rule.side_of(seat) if each in strengths]
        for seat in rule.contenders(left)
    }
    by_side = {side: sum(own) / len(own) for side, own in rows.items() if own}
    best = max(by_side.values(), default=0.0)
    odds = {side: exp(max(strength - best, -_MAX_STRENGTH)) for side, strength in by_side.items()}
    total = sum(odds.values()) or 1.0
    return [odds.get(rule.side_of(seat), 0.0) / total for seat in range(rule.seats)]


def _by_model(evaluator: Evaluator[Any], state: State) -> dict[int, float]:
    stage, scale, rows = evaluator.features(state)
    weights = _weights(type(evaluator), stage)
    scale *= evaluator.sharpness.get(len(rows), 1.0)
    return {seat: scale * sum(map(mul, weights, row)) for seat, row in rows.items()}


@cache
def _weights(evaluator: type[Evaluator[Any]], stage: str) -> list[float]:
    return [evaluator.weights[stage][name] for name in evaluator.feature_names]


def _by_standing(rules: Rules[Any], state: State) -> dict[int, float]:
    """For a game with no model: a lead counts by its share of the standings' size. A team is given evens."""
    seats = rules.in_play(state)
    if rules.cooperative or not seats:
        return dict.fromkeys(seats, 0.0)
    standing = rules.standing(state)
    size = 1 + sum(abs(standing[seat]) for seat in seats) / len(seats)
    return {seat: 2 * standing[seat] / size for seat in seats}
