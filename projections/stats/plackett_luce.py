"""Players' strengths, fitted to all of their games at once.

The model picks a game's winning side with a chance in proportion to e^strength, then the second from the rest, and so
on. A side's strength is the mean of its players'. The fit is the most probable strengths under a weak prior, and their
covariance is the inverse of the curvature there.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Side = tuple[int, ...]  # players by number. Numbers below 0 are no players, and index the fit's arrays from the end.
Ranking = tuple[tuple[Side, ...], ...]  # in groups that tied, the best first

NOBODY = -1  # fills a seat of a side, with a strength of 0
PRIOR_SD = 2.0  # before any game, one player may well beat another 16 times to 1
_GAME_PRIOR_SD = 5.0  # a cooperative game can be all but unwinnable
_MAX_STEPS = 100
_MAX_STEP = 1.0  # far from the answer the curvature is a poor guide
_SETTLED = 1e-10


class Fit(NamedTuple):
    """All are of each strength less the mean of all, since only differences show in results."""

    strengths: Floats
    covariance: Floats  # if games were independent
    within_deals: Floats | None = None  # what games that share a deal add to it

    def variance(self, player: int, less: int | None = None) -> float:
        """Of a strength, or of a difference of two. What deals add is a noisy estimate, so it narrows no interval."""
        players, signs = ([player], np.ones(1)) if less is None else ([player, less], np.array([1.0, -1.0]))
        parts = (each for each in (self.covariance, self.within_deals) if each is not None)
        return sum(max(float(signs @ each[np.ix_(players, players)] @ signs), 0.0) for each in parts)


class _Choices(NamedTuple):
    """A row for each pick of one side from several. All have the same number of candidates."""

    players: NDArray[np.intp]  # by row, candidate and seat
    shares: Floats  # each player's weight in the side's strength
    present: Floats  # 1, or less for a side that may have been picked already
    picked: Floats  # adds up to 1
    times: Floats

    def chances(self, strengths: Floats) -> Floats:
        weights: Floats = self.present * np.exp((self.shares * strengths[self.players]).sum(axis=2))
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def scores(self, chances: Floats) -> Floats:
        """The slope of the log likelihood, for each entry of `players`."""
        return (self.times[:, None] * (self.picked - chances))[:, :, None] * self.shares


def against_the_game(team: Side, won: bool) -> Ranking:
    """A cooperative game is its team's opponent, with a strength of its own for each size of table."""
    game = (NOBODY - len(team),)
    return ((team,), (game,)) if won else ((game,), (team,))


def fit_rankings(
    players: int,
    rankings: Mapping[Ranking, int],
    deals: Iterable[Sequence[Ranking]] = (),
    tick: Callable[[], object] = lambda: None,
) -> Fit:
    """`rankings` says how often each came, and `deals` groups those that were played with the same cards.

    `tick` is called at each step, and may raise to stop the fit.
    """
    choices = _choices(rankings)
    others = -min([NOBODY, *(int(each.players.min()) for each in choices)])

    def add_slopes(strengths: Floats, gradient: Floats, curvature: Floats) -> None:
        tick()
        for each in choices:
            chances = each.chances(strengths)
            np.add.at(gradient, each.players, each.scores(chances))
            mean = chances[:, :, None] * each.shares
            expected = each.times[:, None, None] * mean
            for seat in range(each.players.shape[2]):
                np.add.at(curvature, (each.players[:, :, [seat]], each.players), expected[:, :, [seat]] * each.shares)
            seated = each.players.reshape(len(mean), -1)
            mean, expected = mean.reshape(seated.shape), expected.reshape(seated.shape)
            for column in range(seated.shape[1]):
                np.add.at(curvature, (seated[:, [column]], seated), -expected[:, [column]] * mean)

    found, covariance = _maximise(np.array([PRIOR_SD] * players + [_GAME_PRIOR_SD] * others), add_slopes)
    within_deals = None
    if shared := [deal for deal in deals if len(deal) > 1]:  # the sandwich estimator's terms between games
        within_deals = _centred(covariance @ _score_products(found, shared, tick) @ covariance, players)
    return Fit(found[:players] - found[:players].mean(), _centred(covariance, players), within_deals)


def _choices(rankings: Mapping[Ranking, int]) -> list[_Choices]:
    by_shape = defaultdict(list)
    for ranking, times in rankings.items():
        for sides, present, picked in _picks(ranking):
            width = max(map(len, sides))
            padded = [side + (NOBODY,) * (width - len(side)) for side in sides]
            by_shape[len(sides), width].append((padded, list(map(len, sides)), present, picked, times))
    arrays = (map(np.array, zip(*rows, strict=True)) for rows in by_shape.values())
    return [_Choices(players, (players != NOBODY) / sizes[:, :, None], *rest) for players, sizes, *rest in arrays]


def _picks(ranking: Ranking) -> Iterator[tuple[list[Side], list[float], list[float]]]:
    """Tied sides share their picks equally (Efron's method), so a draw of two is half a win for each.

    Those who share last place behind others are not picked at all: often only the winner was written down.
    """
    for place, tied in enumerate(ranking[:-1] or ranking):
        behind = [side for group in ranking[place + 1 :] for side in group]
        size = len(tied)
        picked = [1 / size] * size + [0.0] * len(behind)
        for gone in range(size if behind else size - 1):
            yield [*tied, *behind], [1 - gone / size] * size + [1.0] * len(behind), picked


def _score_products(strengths: Floats, deals: Iterable[Sequence[Ranking]], tick: Callable[[], object]) -> Floats:
    """Over every two games of one deal, the sum of the outer products of their scores."""
    products = np.zeros((len(strengths), len(strengths)))
    for deal in deals:
        tick()
        scores = np.zeros((len(deal), len(strengths)))
        for own, ranking in zip(scores, deal, strict=True):
            for each in _choices({ranking: 1}):
                np.add.at(own, each.players, each.scores(each.chances(strengths)))
        seated = np.flatnonzero(scores.any(axis=0))
        scores = scores[:, seated]
        products[np.ix_(seated, seated)] += np.outer(scores.sum(axis=0), scores.sum(axis=0)) - scores.T @ scores
    return products


def _centred(covariance: Floats, players: int) -> Floats:
    own = covariance[:players, :players]
    own -= own.mean(axis=0)
    own -= own.mean(axis=1, keepdims=True)
    return own


def _maximise(prior_sd: Floats, add_slopes: Callable[[Floats, Floats, Floats], None]) -> tuple[Floats, Floats]:
    """The peak and the covariance, by Newton's method. The log of the posterior is strictly concave, so it has one."""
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
    return found, np.linalg.inv(curvature).astype(np.float64, copy=False)
