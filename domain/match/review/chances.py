"""Each seat's chance of winning from one state."""

from collections.abc import Mapping
from functools import cache
from math import exp, log1p
from operator import mul
from typing import Any

from domain.match.parts.review import Features
from domain.match.review.model import Model
from domain.match.rules import Rules
from domain.match.state import State
from domain.match.winning import WinRule

METHOD = 2  # raise it when a change of code would give another review with the same weights
_MAX_STRENGTH = 30.0  # so that no position in play is called certain, and `exp` cannot overflow

FITTED = "Chances of winning are estimates, learnt from simulated play between bots ({games:,} games)."
_ASSUMED = "They assume that every seat plays on {play}, so they overstate the chances of weaker players."
_MIXED_PLAY, _GREEDY_PLAY = "about as well as the greedy bot", "as the greedy bot would"
NOT_FITTED = "Chances of winning come from weights that were set by hand or fitted elsewhere, of unknown accuracy."
_NO_CARDS = "Luck that does not change the standings at once counts as play."
NO_MODEL = (
    "This game has no model, so chances of winning are a rough reading of the standings and no move is judged. "
    + _NO_CARDS
)


def model_version(game: type[Rules[Any]]) -> str:
    """Changes whenever a review of the same game would."""
    model = game.review_model()
    if model is None:
        return f"{METHOD}-standings"
    return f"{METHOD}-{model.digest()}{'' if model.fitted_on() else '-unfitted'}"


def source_note(rules: Rules[Any]) -> str:
    """Where the model came from, to show wherever a chance of winning is shown."""
    model = rules.review_model()
    if model is None:
        return NO_MODEL
    note = NOT_FITTED
    if model.fitting and (games := model.fitted_on()):
        play = _GREEDY_PLAY if model.fitting.assumes_greedy else _MIXED_PLAY
        note = f"{FITTED.format(games=games)} {_ASSUMED.format(play=play)}"
    return note if rules.evaluator_type else f"{note} They read the standings alone, and no move is judged. {_NO_CARDS}"


def win_shares(rules: Rules[Any], state: State) -> list[float]:
    """The statistics' `win` in a finished game: winning sides share 1, and each partner has all of a share."""
    return rules.win_rule.shares(state.winners)


def win_chances(rules: Rules[Any], state: State) -> list[float]:
    """Each seat's expected `win`. It reads hidden cards. An abandoned game is judged as it lay."""
    if state.status == "finished":
        return win_shares(rules, state)
    strengths = _strengths(rules, state)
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


def _strengths(rules: Rules[Any], state: State) -> dict[int, float]:
    weights, sharpness = _weights(type(rules))
    if weights:
        evaluator = rules.review_evaluator
        stage, scale, rows = evaluator.features(state) if evaluator else standing_features(rules, state)
        if stage in weights:  # or else it is so rare that no simulated game came to it
            scale *= sharpness.get(len(rows), 1.0)
            return {seat: scale * sum(map(mul, weights[stage], row)) for seat, row in rows.items()}
    return {seat: 0.0 if rules.cooperative else 2 * share for seat, share in _shares_of_standings(rules, state).items()}


@cache
def _weights(game: type[Rules[Any]]) -> tuple[dict[str, list[float]], Mapping[int, float]]:
    model, names = game.review_model() or Model({}), game.review_feature_names()
    return {stage: [each[name] for name in names] for stage, each in model.weights.items()}, model.sharpness


def _shares_of_standings(rules: Rules[Any], state: State) -> dict[int, float]:
    """With no model, a lead counts by its share of the standings' size, and a team is given evens."""
    seats, standing = rules.in_play(state), rules.standing(state)
    size = 1 + sum(abs(standing[seat]) for seat in seats) / max(1, len(seats))
    return {seat: standing[seat] / size for seat in seats}


def standing_features(rules: Rules[Any], state: State) -> Features:
    """The `STANDING_FEATURES`, which any game has."""
    standing, gone = rules.standing(state), log1p(state.turn)
    movers = rules.to_act(state) if rules.chance(state) is None else []
    rows = {
        seat: [1.0, standing[seat], standing[seat] * gone, share, seat in movers, gone]
        for seat, share in _shares_of_standings(rules, state).items()
    }
    if rules.cooperative and rows:
        rows = {0: [sum(column) / len(rows) for column in zip(*rows.values(), strict=True)]}
    return Features("all", 1.0, rows)
