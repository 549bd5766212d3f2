"""Fits weights to positions: a conditional logit on TD(λ) targets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domain.match.parts.review import Features
from domain.match.review.trials import unpacker
from domain.match.state import State
from projections.training.games import Played

Array = NDArray[Any]
Weights = dict[str, Array]  # by stage

LAMBDA = 0.85  # how much of a position's target comes from beyond the next position
RIDGE = 0.3
SHARPNESS_PRIOR = 1500  # in positions' worth of evidence, so that a rare table size stays near the others
SHARED_STAGE = "any"  # it learns from the positions of every stage


class Positions:
    """Every row of every kept position, in flat arrays.

    A side has one row, the mean of its seats'. A cooperative team's row is set against a row of zeros.
    """

    def __init__(self, played: Sequence[Played], read: Callable[[Played, State], Features]) -> None:
        rows: list[Any] = []
        win, scales, counts = [], [], []
        self.index: list[tuple[int, str, list[int]]] = []  # each position's game, stage, and first seat of each side
        for number, game in enumerate(played):
            rules, rule = game.rules, game.rules.win_rule
            for state in map(unpacker(rules), game.states):
                stage, scale, by_seat = read(game, state)
                if not by_seat:
                    continue
                by_side: dict[int, Any] = dict(sorted(by_seat.items()))
                if rules.cooperative:
                    team = next(iter(by_side.values()))
                    by_side = {0: team, 1: [0] * len(team)}
                elif rule.partnerships:
                    sides = {side[0]: [by_seat[seat] for seat in side if seat in by_seat] for side in rule.sides}
                    by_side = {seat: np.mean(own, axis=0) for seat, own in sides.items() if own}
                rows += by_side.values()
                scales += [scale] * len(by_side)
                win += [game.win[0], 1 - game.win[0]] if rules.cooperative else [game.win[seat] for seat in by_side]
                counts.append(len(by_seat))
                self.index.append((number, stage, list(by_side)))
        self.played = played
        self.x, self.win = np.array(rows, dtype=float) * np.array(scales)[:, None], np.array(win)
        self.sizes = np.array([len(seats) for _, _, seats in self.index])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.game = np.repeat([number for number, _, _ in self.index], self.sizes)
        self.stage = np.repeat([stage for _, stage, _ in self.index], self.sizes)
        self.contenders = np.repeat(counts, self.sizes)
        self.seat = np.array([seat for _, _, seats in self.index for seat in seats])

    def chances(self, weights: Weights, sharpness: Mapping[int, float] | None = None) -> Array:
        strength = np.zeros(len(self.x))
        for stage, each in weights.items():
            strength[self.stage == stage] = self.x[self.stage == stage] @ each
        for count, factor in (sharpness or {}).items():
            strength[self.contenders == count] *= factor
        return _softmax(strength, self.sizes)

    def sizes_of(self, chosen: Array) -> Array:
        """For a choice of whole positions, given by row: how many rows each has."""
        sizes: Array = self.sizes[chosen[self.starts]]
        return sizes

    def targets(self, chances: Array) -> Array:
        """Each position's λ-return. It has far less noise than the result, which depends on all later luck."""
        targets, last = self.win.copy(), None
        ahead: dict[int, float] = {}
        for (number, _, seats), start in zip(reversed(self.index), self.starts[::-1].tolist(), strict=True):
            if number != last:
                ahead, last = dict(zip(seats, self.win[start:], strict=False)), number
            for row, seat in enumerate(seats, start):
                targets[row] = ahead.get(seat, 0)
                ahead[seat] = LAMBDA * targets[row] + (1 - LAMBDA) * chances[row]
        return targets


def fit_weights(positions: Positions, passes: int, signs: Array | int = 0) -> Weights:
    weights = {str(stage): np.zeros(positions.x.shape[1]) for stage in np.unique(positions.stage)}
    targets = positions.win
    for number in range(passes):
        if number:
            targets = positions.targets(positions.chances(weights))
        for stage in weights:
            rows = (positions.stage == stage) | (stage == SHARED_STAGE)
            x, sizes = positions.x[rows], positions.sizes_of(rows)
            weights[stage] = _regress(x, sizes, targets[rows], weights[stage], RIDGE, signs=signs)
    return weights


def fit_sharpness(positions: Positions, weights: Weights) -> dict[int, float]:
    """Against the real results, which corrects any drift of the λ-returns."""
    strength, sharpness = np.log(positions.chances(weights) + 1e-300)[:, None], {}
    for count in np.unique(positions.contenders).tolist():
        rows = positions.contenders == count
        sizes = positions.sizes_of(rows)
        fitted = _regress(strength[rows], sizes, positions.win[rows], np.ones(1), SHARPNESS_PRIOR, 1.0)
        sharpness[count] = round(float(fitted[0]), 3)
    return sharpness


def _softmax(strength: Array, sizes: Array) -> Array:
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(strength - np.repeat(np.maximum.reduceat(strength, starts), sizes))
    chances: Array = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
    return chances


def _regress(
    x: Array, sizes: Array, targets: Array, start: Array, ridge: float, prior: float = 0.0, signs: Array | int = 0
) -> Array:
    """A conditional logit by Newton's method, in which no weight goes against its sign."""
    weights, starts = start.copy(), np.cumsum(sizes) - sizes
    for _ in range(12):
        chances = _softmax(x @ weights, sizes)
        weighted = x * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ x - means.T @ means + ridge * np.eye(len(weights))
        slope = x.T @ (targets - chances) - ridge * (weights - prior)
        before, weights = weights, _best_within(signs, curvature, slope + curvature @ weights)
        if np.abs(weights - before).max() < 1e-3:
            break
    return weights


def _best_within(signs: Array | int, curvature: Array, pull: Array) -> Array:
    """Minimises a quadratic by an active set: hold the worst offender at zero, or free one that wants to move back."""
    free = np.ones(len(pull), dtype=bool)
    for _ in range(10 * len(pull)):
        weights = np.zeros(len(pull))
        weights[free] = np.linalg.solve(curvature[np.ix_(free, free)], pull[free])
        against = weights * signs * np.sqrt(np.diag(curvature))
        wanted = (pull - curvature @ weights) * signs * ~free
        if against.min() < 0:
            free[against.argmin()] = False
        elif wanted.max() > 1e-6:
            free[wanted.argmax()] = True
        else:
            break
    return np.where(weights * signs < 0, 0, weights)
