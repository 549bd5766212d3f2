"""Each bot's skill against each other bot, from 20 games. The job `verdicts` has it against its own kind."""

from itertools import combinations
from math import sqrt

from domain.match.bots import BOTS
from domain.match.review.judge import Judge
from domain.registry import GAMES
from tests.benchmarks.review.judging import TABLES, play


def report(name, bot, rival, games):
    """The interval is clustered by game."""
    games = [[skill for skill in game if skill is not None] for game in games]
    count = sum(map(len, games))
    mean = sum(map(sum, games)) / count
    margin = 2.093 * sqrt(sum((sum(game) - mean * len(game)) ** 2 for game in games)) / count
    print(f"{name}, {len(games)} games: skill of {bot} with {rival} {100 * mean:.1f} ± {100 * margin:.1f}", flush=True)


def skill(name, seed, share):
    seats = max(2, TABLES[name][0])
    for pair in combinations(BOTS, 2):
        skills = {bot: [] for bot in pair}
        for number in range(round(share * 20)):
            bots = [pair[(seat + number) % 2] for seat in range(seats)]
            options = {"difficulty": "normal"} if GAMES[name].cooperative else None
            rules, decisions = play(name, bots, 10_000 * seed + 1000 + number, options)
            for bot, own in skills.items():
                # With no chance to lose there is no second search, which skill does not use.
                found = (
                    Judge(rules).verdict(*each._replace(chance=0)) for each in decisions if each.seat == bots.index(bot)
                )
                own.append([each.skill for each in found if each])
        for bot, rival in (pair, pair[::-1]):
            report(name, bot, rival, skills[bot])
