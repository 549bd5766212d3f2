"""How one game moves ratings: Weng and Lin's Plackett-Luce update (2011), with OpenSkill's constants.

OpenSkill counts a tie as a fraction of one pick, which can put third place above two shared winners.
Here ties are picked as `strength` picks them. A game with no tie moves ratings as OpenSkill does.
"""

from collections.abc import Sequence
from itertools import groupby
from math import exp, sqrt
from typing import NamedTuple

from projections.stats.plackett_luce import picks

CAUTION = 3  # sigmas
_BETA = 25 / 6  # the spread of a side's performance from game to game
_TAU = 25 / 300  # how far skill drifts between two games
_KAPPA = 0.0001  # the least share of a variance that a game leaves


class Rating(NamedTuple):
    mu: float = 25.0
    sigma: float = 25 / 3


def rated(sides: Sequence[Sequence[Rating]], places: Sequence[int]) -> list[list[Rating]]:
    """`places` are in order, the best first."""
    variances = [[each.sigma**2 + _TAU**2 for each in side] for side in sides]
    scale = sqrt(sum(sum(side) + _BETA**2 for side in variances))
    weights = [exp(sum(each.mu for each in side) / scale) for side in sides]
    surprise, information = [0.0] * len(sides), [0.0] * len(sides)
    tied = [len(list(group)) for _, group in groupby(places)]
    for first, behind, present in picks(tied):
        total = present * sum(weights[first:behind]) + sum(weights[behind:])
        for side in range(first, len(sides)):
            chance = weights[side] / total * (present if side < behind else 1)
            surprise[side] += (side < behind) / (behind - first) - chance
            information[side] += chance * (1 - chance)
    after = [
        [
            Rating(
                each.mu + variance / scale * surprise[number],
                sqrt(variance * max(1 - variance * sqrt(sum(own)) / scale**3 * information[number], _KAPPA)),
            )
            for each, variance in zip(side, own, strict=True)
        ]
        for number, (side, own) in enumerate(zip(sides, variances, strict=True))
    ]
    _keep_winners_ahead(sides, after, tied[0])
    return after


def _keep_winners_ahead(before: Sequence[Sequence[Rating]], after: list[list[Rating]], winners: int) -> None:
    """With a weaker partner or a wider sigma, a loser could pass a winner who came with the same rating."""
    won = [pair for side in range(winners) for pair in zip(before[side], after[side], strict=True)]
    for came, left in zip(before[winners:], after[winners:], strict=True):
        for seat, own in enumerate(came):
            for rival, now in won:
                if rival.mu == own.mu:
                    surer = max(now.sigma - left[seat].sigma, 0) if rival.sigma == own.sigma else 0
                    left[seat] = left[seat]._replace(mu=min(left[seat].mu, now.mu - CAUTION * surer))
