"""Fits a game's model, and scores it on games that it has not seen."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from domain.match.parts.review import Features
from domain.match.review.chances import standing_features
from domain.match.review.model import Fitting, Model
from domain.match.state import State
from projections.training.games import CannotFit, Game, Played, plan_of
from projections.training.regression import Array, Positions, fit_sharpness, fit_weights

PASSES = 5
TENTHS = np.arange(1, 10) / 10


class Miss(NamedTuple):
    """In the bin of chances where it is largest: the share won less the mean chance given, with its 95% margin."""

    gap: float
    margin: float
    at: float


class Accuracy(NamedTuple):
    """Brier scores on some of the held-out games. Lower is better."""

    group: str
    games: int
    model: float
    baseline: float
    margin: float  # at 95%, of the difference between those two
    worst_decile: Miss
    worst_band: Miss  # of 0 to 10%, 10 to 20% and so on


def fit_model(game: Game, played: Sequence[Played], seed: int) -> Model:
    plan, names = plan_of(game), game.review_feature_names()
    if unknown := set(plan.helps + plan.hurts) - set(names):
        raise CannotFit(f"The plan's `helps` or `hurts` names what is no feature: {', '.join(sorted(unknown))}.")
    signs = np.array([(name in plan.helps) - (name in plan.hurts) for name in names])
    positions = Positions(played, _features)
    if not np.isfinite(positions.x).all():
        raise CannotFit("`features` gave a number that is not finite.")
    weights = {stage: each.round(4) + 0.0 for stage, each in fit_weights(positions, PASSES, signs).items()}
    by_name = {stage: dict(zip(names, each.tolist(), strict=True)) for stage, each in weights.items()}
    model = Model(by_name, fit_sharpness(positions, weights))
    return replace(model, fitting=Fitting(len(played), seed, model.digest(), plan.assumes_greedy))


def _features(game: Played, state: State) -> Features:
    rules = game.rules
    features = rules.evaluator_type(rules).features(state) if rules.evaluator_type else standing_features(rules, state)
    wanted = len(rules.review_feature_names())
    for row in features.rows.values():
        if len(row) != wanted:
            raise CannotFit(f"`features` gave a row of {len(row)} numbers, but there are {wanted} `feature_names`.")
    return features


def _baseline(played: Sequence[Played]) -> Callable[[Played, State], Features]:
    """The standings, the mover, and how far the game has gone. It is fitted for each table size."""
    lengths = defaultdict(list)
    for game in played:
        lengths[game.rules.seats].append(game.turns / game.rounds)
    usual = {seats: np.mean(turns) for seats, turns in lengths.items()}

    def read(game: Played, state: State) -> Features:
        rules, stage = game.rules, str(game.rules.seats)
        whole = max(1, usual.get(rules.seats, 1) * game.rounds)
        gone = min(1, state.turn / whole)
        standing, late = rules.standing(state), 1 / np.sqrt(whole * (1 - gone) + 2)
        if rules.cooperative:
            mean = np.log1p(max(0, sum(standing)) / len(standing) / 1000)
            return Features(stage, 1, {0: [1, gone, gone**2, mean, mean * gone, min(standing) > 0]})
        movers = rules.to_act(state) if rules.chance(state) is None else [state.active]
        rows = {
            seat: [each * by for each in (standing[seat], seat in movers) for by in (1, gone, late)]
            for seat in rules.in_play(state)
        }
        return Features(stage, 1, rows)

    return read


def accuracy(game: Game, model: Model, played: Sequence[Played], held_out: Sequence[Played]) -> Iterator[Accuracy]:
    """Over all the held-out games, and over each kind of them. The baseline is fitted on `played`."""
    read, test = _baseline(played), Positions(held_out, _features)
    baseline = Positions(held_out, read).chances(fit_weights(Positions(played, read), 1))
    weights = {stage: np.array([*each.values()]) for stage, each in model.weights.items()}
    chances = test.chances(weights, model.sharpness)
    if len(chances) != len(baseline):
        baseline = 1 / np.repeat(test.sizes, test.sizes)  # the model leaves out seats that are in play, so use evens
    counted = test.seat == 0 if game.cooperative else np.ones(len(chances), dtype=bool)
    errors, baseline_errors = (chances - test.win) ** 2, (baseline - test.win) ** 2
    for group, numbers in _groups(game, held_out).items():
        if (rows := counted & np.isin(test.game, numbers)).any():
            yield Accuracy(
                group,
                len(numbers),
                errors[rows].mean(),
                baseline_errors[rows].mean(),
                _margin(test.game[rows], (baseline_errors - errors)[rows]),
                _worst(test, chances, rows, np.quantile(chances[rows], TENTHS)),
                _worst(test, chances, rows, TENTHS),
            )


def _groups(game: Game, played: Sequence[Played]) -> dict[str, list[int]]:
    groups = {"all": list(range(len(played)))}
    if len(sizes := sorted({each.rules.seats for each in played})) > 1:
        for seats in sizes:
            groups[f"{seats} seats"] = [number for number, each in enumerate(played) if each.rules.seats == seats]
    groups["earlier rules"] = [number for number, each in enumerate(played) if each.rules.version < game.version]
    if any(each.own_set for each in played):
        groups["starter set"] = [number for number, each in enumerate(played) if not each.own_set]
    groups["own sets"] = [number for number, each in enumerate(played) if each.own_set]
    return groups


def _worst(test: Positions, chances: Array, rows: Array, edges: Array) -> Miss:
    bins, missed = np.searchsorted(edges, chances), test.win - chances
    worst = max((rows & (bins == each) for each in np.unique(bins[rows])), key=lambda each: abs(missed[each].mean()))
    return Miss(missed[worst].mean(), _margin(test.game[worst], missed[worst]), chances[worst].mean())


def _margin(game: Array, values: Array) -> float:
    """Of a mean, where the values of one game are not independent."""
    return float(1.96 * np.sqrt((np.bincount(game, values - values.mean()) ** 2).sum()) / len(values))
