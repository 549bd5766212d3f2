"""Whether `strength` finds the truth: simulated leagues whose players' strengths are known.

python -m tests.benchmarks.strength [LEAGUES]
python -m tests.benchmarks.strength large
"""

import sys
import time
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import numpy as np

from projections.stats.intervals import MIN_GAMES
from projections.stats.plackett_luce import Fit, against_the_game
from projections.stats.weng_lin import Rating, rated

RIVALS = np.log(60 / 40) / 2 * np.array([1, -1])


class League(NamedTuple):
    players: int
    games: int
    seats: int
    spread: float = 0.7  # of the true strengths
    level_within: float = 0.0  # performances are rounded to this, which makes ties
    only_winner: bool = False
    team: bool = False
    by_skill: bool = False  # tables are mostly of neighbours in strength
    partners: bool = False  # the seats form sides of two
    plays_of_a_deal: int = 1  # by the same table, with the same luck
    club: int = 0  # all but one game in 50 are within clubs of this many players


LEAGUES = {
    "2 players, 100 games": League(2, 100, 2),
    "16 players, 48 games of four": League(16, 48, 4),
    "16 players, 400 games of four": League(16, 400, 4),
    "The same, far apart in strength": League(16, 400, 4, spread=1.5),
    "The same, seated by strength": League(16, 400, 4, by_skill=True),
    "The same, with ties": League(16, 400, 4, level_within=0.3),
    "The same, only the winner known": League(16, 400, 4, only_winner=True),
    "12 players, 300 cooperative games of three": League(12, 300, 3, team=True),
    "16 players, 400 games of two against two": League(16, 400, 4, partners=True),
    "16 players, 200 deals that two play three times": League(16, 200, 2, plays_of_a_deal=3),
}


def play(league, truth, luck):
    """The highest of strength + Gumbel noise wins with the very chances that the model gives."""
    results, games = Counter(), Counter()
    for _ in range(league.games):
        if league.by_skill:
            table = np.argsort(abs(truth - luck.choice(truth) + luck.normal(0, 0.4, len(truth))))[: league.seats]
        elif league.club and luck.random() > 0.02:
            first = league.club * luck.integers(league.players // league.club)
            table = first + luck.choice(league.club, league.seats, replace=False)
        else:
            table = luck.choice(league.players, league.seats, replace=False)
        games.update(table.tolist())
        if league.team:
            results[against_the_game(tuple(sorted(table)), truth[table].mean() + 0.5 > luck.logistic())] += 1
            continue
        sides = table.reshape(-1, 2 if league.partners else 1)
        scores = truth[sides].mean(axis=1) + luck.gumbel(size=len(sides))
        if league.level_within:
            scores = np.floor(scores / league.level_within + luck.random())
        if league.only_winner:
            scores = 1.0 * (scores == scores.max())
        placed = groupby(sorted(zip(-scores, map(tuple, sides), strict=True)), key=lambda pair: pair[0])
        results[tuple(tuple(side for _, side in tied) for _, tied in placed)] += 1
    return results, games


def fitted(league, results):
    deals = [[ranking] * league.plays_of_a_deal for ranking in results.elements()]
    return Fit(league.players, Counter(ranking for deal in deals for ranking in deal), deals)


def coverage(league, leagues, seed=0):
    """The share of intervals that hold the truth: of strengths, and of the first two players' difference."""
    luck, held, differences = np.random.default_rng(seed), [], []
    for _ in range(leagues):
        truth = luck.normal(0, league.spread, league.players)
        results, games = play(league, truth, luck)
        fit = fitted(league, results)
        errors = fit.strengths - (truth - truth.mean())
        shown = [player for player, count in games.items() if count >= MIN_GAMES]
        held += list((abs(errors) <= 1.96 * np.sqrt(fit.variances()))[shown])
        variance = fit.variance_of_difference(0, 1)
        differences.append(abs(errors[0] - errors[1]) <= 1.96 * np.sqrt(variance))
    return np.mean(held), np.mean(differences)


def wrong_orders(leagues, seed=0):
    """How often the weaker of two 60:40 rivals ranks first after 100 games: by strength, and by rating."""
    luck, wrong = np.random.default_rng(seed), Counter()
    for _ in range(leagues):
        winners = (RIVALS + luck.gumbel(size=(100, 2))).argmax(axis=1).tolist()
        found = Fit(2, Counter((((winner,),), ((1 - winner,),)) for winner in winners)).strengths
        wrong["strength"] += found[1] > found[0] + 1e-9
        ratings = [Rating(), Rating()]
        for winner in winners:
            [ratings[winner]], [ratings[1 - winner]] = rated([[ratings[winner]], [ratings[1 - winner]]], [1, 2])
        stronger, weaker = (mu - 3 * sigma for mu, sigma in ratings)
        wrong["leaderboard"] += weaker > stronger
    return {name: count / leagues for name, count in wrong.items()}


def main(leagues):
    print("| League | Intervals that hold the true strength | And the true difference of two |\n|---|---|---|")
    for name, league in LEAGUES.items():
        print("| {} | {:.1%} | {:.1%} |".format(name, *coverage(league, leagues)))
    for name, share in wrong_orders(leagues).items():
        print(f"`{name}` puts the weaker of two 60:40 rivals first after 100 games: {share:.1%}")


def large():
    """Each player has about 20 games. Sampled intervals are set against the exact ones of 200 players."""
    print(
        "| League | CPU for 500 players | 5,000 | 50,000 | Intervals that hold, at 5,000 | Widths ÷ exact: 1% to 99% |"
    )
    print("|---|---|---|---|---|---|")
    kinds = {"Tables at random": {}, "Clubs of 50": {"club": 50}, "Partners": {"partners": True}}
    kinds["Deals played twice"] = {"plays_of_a_deal": 2}
    for name, more in kinds.items():
        luck, cpu_s = np.random.default_rng(0), []
        for players in (500, 5_000, 50_000):
            league, truth = League(players, 5 * players, 4, **more), luck.normal(0, 0.7, players)
            results, _ = play(league, truth, luck)
            started = time.process_time()
            fit = fitted(league, results)
            variances = fit.variances()
            cpu_s.append(f"{time.process_time() - started:.2f} s")
            if players == 5_000:
                held = np.mean(abs(fit.strengths - truth + truth.mean()) <= 1.96 * np.sqrt(variances))
                some = range(0, players, 25)
                low, high = np.quantile(np.sqrt(variances[some] / fit.exact_variances(some)), [0.01, 0.99])
        print(f"| {name} | {' | '.join(cpu_s)} | {held:.1%} | {low:.3f} to {high:.3f} |", flush=True)


if __name__ == "__main__":
    large() if sys.argv[1:] == ["large"] else main(int(sys.argv[1]) if sys.argv[1:] else 400)
