"""Players' strengths, fitted to all of their games at once.

The model picks a game's winning side with a chance in proportion to e^strength, then the second from the rest, and so
on. A side's strength is the mean of its players'. The fit is the most probable strengths under a weak prior, and their
covariance is the inverse of the curvature there. The work grows with the games, and not with the pairs of players.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from projections.stats.sparse import Floats, Indices, Matrix, Pattern

Side = tuple[int, ...]  # players by number. Numbers below 0 are no players, and index the fit's arrays from the end.
Ranking = tuple[tuple[Side, ...], ...]  # in groups that tied, the best first

NOBODY = -1  # fills a seat of a side, with a strength of 0
PRIOR_SD = 2.0  # before any game, one player may well beat another 16 times to 1
SAMPLES = 100  # for the variances of a large board
_GAME_PRIOR_SD = 5.0  # a cooperative game can be all but unwinnable
_MAX_STEPS = 100
_MAX_STEP = 1.0  # far from the answer the curvature is a poor guide
_SETTLED = 1e-10
_STEP_TOLERANCE = 1e-3  # the next step makes up for it
_SAMPLE_TOLERANCE = 1e-3
_JITTER = 1e-9  # lets a singular matrix be factored


class Pick(NamedTuple):
    """Of one of the tied sides `first` to `behind` − 1, from among them and all that came later."""

    first: int
    behind: int
    present: float  # the chance that one of the tied sides has not been picked already


def picks(tied: Sequence[int]) -> Iterator[Pick]:
    """`tied` has the number of sides in each place. They share their picks equally (Efron's method).

    So a draw of two is half a win for each. Those who share last place behind others are not picked at all:
    often only the winner was written down.
    """
    first = 0
    for size in tied[:-1] or tied:
        for gone in range(size if len(tied) > 1 else size - 1):
            yield Pick(first, first + size, 1 - gone / size)
        first += size


class _Games:
    """Rankings with the same ties and the same largest side."""

    def __init__(self, tied: Sequence[int], players: Indices, sizes: Indices, numbers: Indices) -> None:
        self.players, self.numbers = players, numbers  # by game, side and seat; and each game's place among all
        self._shares = (players != NOBODY) / sizes[:, :, None]  # each player's weight in the side's strength
        made = list(picks(tied))
        self._present, self._picked = np.zeros((len(made), sum(tied))), np.zeros(sum(tied))
        for row, (first, behind, present) in zip(self._present, made, strict=True):
            row[first:behind], row[behind:] = present, 1
            self._picked[first:behind] += 1 / (behind - first)

    def slopes(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Of each game's log likelihood, in its sides' strengths: the gradient and the curvature."""
        chances = self._present * np.exp((self._shares * strengths[self.players]).sum(axis=2))[:, None, :]
        chances /= chances.sum(axis=2, keepdims=True)
        expected = chances.sum(axis=1)
        curvature = expected[:, :, None] * np.eye(len(self._picked)) - chances.transpose(0, 2, 1) @ chances
        return self._picked - expected, curvature

    def by_seat(self, by_side: Floats) -> Floats:
        """For each entry of `players`."""
        by_seat: Floats = by_side[:, :, None] * self._shares
        return by_seat.ravel()

    def by_pair(self, by_sides: Floats) -> Floats:
        """For each of `pairs`."""
        shares = self._shares
        by_pair: Floats = by_sides[:, :, None, :, None] * shares[:, :, :, None, None] * shares[:, None, None, :, :]
        return by_pair.ravel()

    def pairs(self) -> tuple[Indices, Indices]:
        seated = self.players.reshape(len(self.players), -1)
        return np.repeat(seated, seated.shape[1], axis=1).ravel(), np.tile(seated, seated.shape[1]).ravel()


def _by_shape(rankings: Iterable[Ranking]) -> list[_Games]:
    shapes = defaultdict(list)
    for number, ranking in enumerate(rankings):
        sides = list(chain(*ranking))
        if len(sides) > 1:
            sizes = list(map(len, sides))
            width = max(sizes)
            padded = sides if min(sizes) == width else [side + (NOBODY,) * (width - len(side)) for side in sides]
            shapes[tuple(map(len, ranking)), width].append((padded, sizes, number))
    return [_Games(tied, *map(np.array, zip(*rows, strict=True))) for (tied, _), rows in shapes.items()]


class _Scores(NamedTuple):
    """The slopes of the log likelihood, as a sparse table with a row for each game, or for each deal."""

    rows: Indices  # ascending
    players: Indices
    values: Floats

    @classmethod
    def added_up(cls, rows: Indices, players: Indices, values: Floats, size: int) -> "_Scores":
        places, place_of = np.unique(rows * size + players, return_inverse=True)
        return cls(places // size, places % size, np.bincount(place_of, values).astype(np.float64))

    def spread(self, directions: Floats) -> Floats:
        """For each column, the sum over the rows of the square of their product with it."""
        products = (np.bincount(self.rows, self.values * column[self.players]) for column in directions.T)
        return np.array([each @ each for each in products])


class Fit:
    """Every figure is of a strength less the mean of all, since only differences show in results.

    Games that share a deal add the sandwich estimator's terms between games to a variance. That is a noisy estimate,
    so it narrows no interval.
    """

    def __init__(
        self,
        players: int,
        rankings: Mapping[Ranking, int],
        deals: Iterable[Sequence[Ranking]] = (),
        tick: Callable[[], object] = lambda: None,
    ) -> None:
        """`rankings` says how often each came, and `deals` groups those that were played with the same cards.

        `tick` is called at each step, and may raise to stop the fit.
        """
        self._players, self._tick = players, tick
        self._games, self._times = _by_shape(rankings), np.array(list(rankings.values()), dtype=np.float64)
        others = -min([NOBODY, *(int(each.players.min()) for each in self._games)])
        self._size = players + others
        self._prior = np.array([PRIOR_SD] * players + [_GAME_PRIOR_SD] * others) ** -2.0
        everyone = np.arange(self._size)
        pairs = zip((everyone, everyone), *(each.pairs() for each in self._games), strict=True)
        self._pattern = Pattern(self._size, *(np.concatenate(each) % self._size for each in pairs))
        self._found, self._curvature = self._maximise()
        self.strengths = self._centred(self._found)
        self._shared = self._shared_scores([deal for deal in deals if len(deal) > 1])

    def variances(self) -> Floats:
        return self.exact_variances(range(self._players)) if self._curvature.is_small else self._sampled_variances()

    def exact_variances(self, players: Sequence[int]) -> Floats:
        contrasts = np.zeros((self._size, len(players)))
        contrasts[: self._players] = -1 / self._players
        contrasts[players, range(len(players))] += 1
        return self._variances_of(contrasts)

    def variance_of_difference(self, player: int, other: int) -> float:
        contrast = np.zeros((self._size, 1))
        contrast[[player, other], 0] = 1, -1
        return float(self._variances_of(contrast)[0])

    def _variances_of(self, contrasts: Floats) -> Floats:
        directions = self._curvature.solve(contrasts)
        variances: Floats = (contrasts * directions).sum(axis=0)
        if self._shared:
            deals, games = (each.spread(directions) for each in self._shared)
            variances += np.maximum(deals - games, 0)
        return variances

    def _sampled_variances(self) -> Floats:
        """The inverse of the curvature would take players³ steps. Errors of the fit are sampled instead.

        A player's own games give most of their variance, and that part is known exactly. Only the rest, which comes
        from not knowing their opponents, is left to the samples (Rao-Blackwellized Monte Carlo).
        """
        luck, players = np.random.default_rng(0), self._players
        weights = (1 - 1 / players) / self._curvature.diagonal[:players]

        def parts(noise: Floats) -> tuple[Floats, Floats]:
            """A column of `noise` is a sample of the gradient. Gives the fit's errors, and their own games' part."""
            return self._centred(self._curvature.solve(noise, _SAMPLE_TOLERANCE)), weights[:, None] * noise[:players]

        def spread(scores: _Scores) -> Floats:
            signs = (luck.choice((-1.0, 1.0), scores.rows[-1] + 1) for _ in range(SAMPLES))
            noise = [self._totals(scores.players, scores.values * each[scores.rows]) for each in signs]
            errors, own = parts(np.stack(noise, axis=1))
            exact = weights**2 * self._totals(scores.players, scores.values**2)[:players]
            found: Floats = exact + (errors**2 - own**2).mean(axis=1)
            return found

        errors, own = parts(self._sampled_gradients(luck))
        variances: Floats = (1 - 1 / players) * weights + ((errors - own) ** 2).mean(axis=1)
        if self._shared:
            deals, games = map(spread, self._shared)
            variances += np.maximum(deals - games, 0)
        return variances

    def _sampled_gradients(self, luck: np.random.Generator) -> Floats:
        """Columns whose covariance is the curvature."""
        noise: Floats = np.sqrt(self._prior)[:, None] * luck.standard_normal((self._size, SAMPLES))
        for games in self._games:
            _, curvature = games.slopes(self._found)
            roots = np.linalg.cholesky(curvature + _JITTER * np.eye(curvature.shape[1]))
            roots *= np.sqrt(self._times[games.numbers])[:, None, None]
            seated = games.players.ravel() % self._size
            self._tick()
            for column in noise.T:
                by_side = np.einsum("gst,gt->gs", roots, luck.standard_normal(roots.shape[:2]))
                column += self._totals(seated, games.by_seat(by_side))
        return noise

    def _shared_scores(self, deals: Sequence[Sequence[Ranking]]) -> tuple[_Scores, _Scores] | None:
        """By deal, and by game."""
        deal_of = np.repeat(np.arange(len(deals)), list(map(len, deals))) if deals else np.zeros(0, np.intp)
        entries = [
            (
                np.repeat(each.numbers, each.players[0].size),
                each.players.ravel() % self._size,
                each.by_seat(each.slopes(self._found)[0]),
            )
            for each in _by_shape(chain(*deals))
        ]
        if not entries:
            return None
        games, players, values = map(np.concatenate, zip(*entries, strict=True))
        return (
            _Scores.added_up(deal_of[games], players, values, self._size),
            _Scores.added_up(games, players, values, self._size),
        )

    def _totals(self, players: Indices, values: Floats) -> Floats:
        return np.bincount(players, values, self._size).astype(np.float64, copy=False)

    def _centred(self, values: Floats) -> Floats:
        centred: Floats = values[: self._players] - values[: self._players].mean(axis=0)
        return centred

    def _slopes(self, strengths: Floats) -> tuple[Floats, Matrix]:
        self._tick()
        gradient, entries = -strengths * self._prior, [self._prior]
        for games in self._games:
            times, (scores, curvature) = self._times[games.numbers, None], games.slopes(strengths)
            gradient += self._totals(games.players.ravel() % self._size, games.by_seat(times * scores))
            entries.append(games.by_pair(times[:, :, None] * curvature))
        return gradient, Matrix(self._pattern, np.concatenate(entries), self._tick)

    def _maximise(self) -> tuple[Floats, Matrix]:
        """The peak and its curvature, by Newton's method. The log posterior is strictly concave, so it has one."""
        found, last_gradient, last_step = np.zeros(self._size), np.zeros(self._size), np.zeros(self._size)
        for _ in range(_MAX_STEPS):
            gradient, curvature = self._slopes(found)
            if gradient @ last_step < -0.5 * (last_gradient @ last_step):  # it went well past the peak
                last_step /= 2
                found -= last_step
                continue
            step = curvature.solve(gradient[:, None], _STEP_TOLERANCE)[:, 0]
            longest = np.abs(step).max()
            if longest < _SETTLED or gradient @ step < _SETTLED**2:
                break
            last_gradient, last_step = gradient, step * min(1, _MAX_STEP / longest)
            found += last_step
        return found, curvature


def against_the_game(team: Side, won: bool) -> Ranking:
    """A cooperative game is its team's opponent, with a strength of its own for each size of table."""
    game = (NOBODY - len(team),)
    return ((team,), (game,)) if won else ((game,), (team,))
