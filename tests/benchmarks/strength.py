"""Whether `strength` finds the truth: simulated leagues whose players' strengths are known.

python -m tests.benchmarks.strength [LEAGUES]
"""

import sys
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import numpy as np
from openskill.models import PlackettLuce

from projections.stats.intervals import MIN_GAMES
from projections.stats.plackett_luce import against_the_game, fit_rankings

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


def coverage(league, leagues, seed=0):
    """The share of intervals that hold the truth: of strengths, and of the first two players' difference."""
    luck, held, differences = np.random.default_rng(seed), [], []
    for _ in range(leagues):
        truth = luck.normal(0, league.spread, league.players)
        results, games = play(league, truth, luck)
        deals = [[ranking] * league.plays_of_a_deal for ranking in results.elements()]
        fit = fit_rankings(league.players, Counter(ranking for deal in deals for ranking in deal), deals)
        errors = fit.strengths - (truth - truth.mean())
        shown = [player for player, count in games.items() if count >= MIN_GAMES]
        held += [abs(errors[player]) <= 1.96 * np.sqrt(fit.variance(player)) for player in shown]
        variance = fit.variance(0, 1)
        differences.append(abs(errors[0] - errors[1]) <= 1.96 * np.sqrt(variance))
    return np.mean(held), np.mean(differences)


def wrong_orders(leagues, seed=0):
    """How often the weaker of two 60:40 rivals ranks first after 100 games: by strength, and by rating."""
    luck, model, wrong = np.random.default_rng(seed), PlackettLuce(), Counter()
    for _ in range(leagues):
        winners = (RIVALS + luck.gumbel(size=(100, 2))).argmax(axis=1).tolist()
        found = fit_rankings(2, Counter((((winner,),), ((1 - winner,),)) for winner in winners)).strengths
        wrong["strength"] += found[1] > found[0] + 1e-9
        teams = [[model.rating()], [model.rating()]]
        for winner in winners:
            teams = model.rate(teams, ranks=[1 + winner, 2 - winner])
        wrong["leaderboard"] += teams[1][0].ordinal() > teams[0][0].ordinal()
    return {name: count / leagues for name, count in wrong.items()}


def main(leagues):
    print("| League | Intervals that hold the true strength | And the true difference of two |\n|---|---|---|")
    for name, league in LEAGUES.items():
        print("| {} | {:.1%} | {:.1%} |".format(name, *coverage(league, leagues)))
    for name, share in wrong_orders(leagues).items():
        print(f"`{name}` puts the weaker of two 60:40 rivals first after 100 games: {share:.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
