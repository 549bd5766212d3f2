"""Players' strengths, fitted to all of their games at once.

The model picks a game's winner with a chance in proportion to e^strength, then the second from the rest, and so on.
The fit is the most probable strengths under a weak prior, and their covariance is the inverse of the curvature there.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ranking = tuple[tuple[int, ...], ...]  # players by number, in groups that tied, the best first
TeamResult = tuple[tuple[int, ...], int, bool]  # the players, the size of their table, and whether they won

PRIOR_SD = 2.0  # before any game, one player may well beat another 16 times to 1
_GAME_PRIOR_SD = 5.0  # a cooperative game can be all but unwinnable
_MAX_STEPS = 100
_MAX_STEP = 1.0  # far from the answer the curvature is a poor guide
_SETTLED = 1e-10


class Fit(NamedTuple):
    """Both are of each strength less the mean of all, since only differences show in results."""

    strengths: Floats
    covariance: Floats


class _Choices(NamedTuple):
    """A row for each pick of one player from several. All have the same number of candidates."""

    players: NDArray[np.intp]
    present: Floats  # 1, or less for one who may have been picked already
    picked: Floats  # adds up to 1
    times: Floats


def fit_rankings(players: int, rankings: Mapping[Ranking, int], tick: Callable[[], object] = lambda: None) -> Fit:
    """`rankings` says how often each came. `tick` is called at each step, and may raise to stop the fit."""
    by_size = defaultdict(list)
    for ranking, times in rankings.items():
        for candidates, present, picked in _picks(ranking):
            by_size[len(candidates)].append((candidates, present, picked, times))
    choices = [_Choices(*map(np.array, zip(*rows, strict=True))) for rows in by_size.values()]

    def slopes(strengths: Floats, gradient: Floats, curvature: Floats) -> None:
        tick()
        for each in choices:
            chance = each.present * np.exp(strengths[each.players])
            chance /= chance.sum(axis=1, keepdims=True)
            expected = each.times[:, None] * chance
            np.add.at(gradient, each.players, each.times[:, None] * each.picked - expected)
            np.add.at(curvature, (each.players, each.players), expected)
            for column in range(chance.shape[1]):
                np.add.at(curvature, (each.players[:, [column]], each.players), -expected[:, [column]] * chance)

    return _climb(players, np.full(players, PRIOR_SD), slopes)


def _picks(ranking: Ranking) -> Iterator[tuple[list[int], list[float], list[float]]]:
    """Tied players share their picks equally (Efron's method), so a draw of two is half a win for each.

    Those who share last place behind others are not picked at all: often only the winner was written down.
    """
    for place, tied in enumerate(ranking[:-1] or ranking):
        behind = [player for group in ranking[place + 1 :] for player in group]
        size = len(tied)
        picked = [1 / size] * size + [0.0] * len(behind)
        for gone in range(size if behind else size - 1):
            yield [*tied, *behind], [1 - gone / size] * size + [1.0] * len(behind), picked


def fit_teams(players: int, results: Mapping[TeamResult, int], tick: Callable[[], object] = lambda: None) -> Fit:
    """A team's log odds of winning are its players' mean strength, plus a number for its size of table."""
    sizes = sorted({size for _, size, _ in results})
    width = max(sizes) + 1
    terms, shares = np.zeros((len(results), width), np.intp), np.zeros((len(results), width))
    for row, (team, size, _) in enumerate(results):
        terms[row, : len(team) + 1] = players + sizes.index(size), *team
        shares[row, : len(team) + 1] = 1, *[1 / size] * len(team)
    won, times = np.array([won for _, _, won in results]), np.array(list(results.values()))

    def slopes(strengths: Floats, gradient: Floats, curvature: Floats) -> None:
        tick()
        chance = 1 / (1 + np.exp(-(shares * strengths[terms]).sum(axis=1)))
        np.add.at(gradient, terms, (times * (won - chance))[:, None] * shares)
        weighted = (times * chance * (1 - chance))[:, None] * shares
        for column in range(width):
            np.add.at(curvature, (terms[:, [column]], terms), weighted[:, [column]] * shares)

    return _climb(players, np.array([PRIOR_SD] * players + [_GAME_PRIOR_SD] * len(sizes)), slopes)


def _climb(players: int, prior_sd: Floats, add_slopes: Callable[[Floats, Floats, Floats], None]) -> Fit:
    """Newton's method. The log of the posterior is strictly concave, so it has one peak."""
    found, last_gradient, last_step = np.zeros(len(prior_sd)), np.zeros(len(prior_sd)), np.zeros(len(prior_sd))
    for _ in range(_MAX_STEPS):
        gradient, curvature = -found / prior_sd**2, np.diag(prior_sd**-2.0)
        add_slopes(found, gradient, curvature)
        if gradient @ last_step < -0.5 * (last_gradient @ last_step):  # it went well past the peak
            last_step /= 2
            found -= last_step
            continue
        step = np.linalg.solve(curvature, gradient)
        longest = np.abs(step).max()
        if longest < _SETTLED or gradient @ step < _SETTLED**2:
            break
        last_gradient, last_step = gradient, step * min(1, _MAX_STEP / longest)
        found += last_step
    covariance = np.linalg.inv(curvature)[:players, :players].astype(np.float64, copy=False)
    covariance -= covariance.mean(axis=0)
    covariance -= covariance.mean(axis=1, keepdims=True)
    return Fit(found[:players] - found[:players].mean(), covariance)
