"""How the expert does against greedy bots."""

import random
import time
from math import sqrt

from domain.match.review.chances import win_shares
from domain.match.review.search import expert_move
from domain.registry import GAMES
from projections.training.games import play, rules_of

# Table sizes in turn, options and games. The expert takes each seat in turn; in a cooperative game it takes them all.
MATCHES = {
    "immunity": ((2,), {}, 60),
    "domination": ((3,), {}, 60),
    "immunowars": ((2,), {}, 110),
    "immunomon": ((1, 2), {"difficulty": "ultra"}, 120),
}


def wilson(won, games):
    share, z = won / games, 1.96
    middle, half = share + z * z / (2 * games), z * sqrt(share * (1 - share) / games + z * z / (4 * games * games))
    low, high = ((middle + side * half) / (1 + z * z / games) for side in (-1, 1))
    return f"{100 * share:.1f}% ({100 * low:.1f} to {100 * high:.1f}) of {games}"


def wins(tables, seed, games, thinking=None, by_thumb=False):
    """With a list for `thinking` the expert plays, and the CPU time of each of its moves is added to it.

    `by_thumb` has the expert's rules of thumb play, with no search.
    """
    won = 0
    for number in range(games):
        rules = tables[number % len(tables)]
        own, bots = number % rules.seats, random.Random(f"bots {seed} {number}")

        def choose(state, seat, moves, rules=rules, own=own, bots=bots):
            if by_thumb:
                moves = rules.review_evaluator.sensible(state, seat, moves)
            if thinking is None or (seat != own and not rules.cooperative):
                return rules.greedy_move(state, seat, moves, bots)
            began = time.process_time()
            move = expert_move(rules, state, seat, moves, bots)
            thinking.append(time.process_time() - began)
            return move

        end = play(rules, random.Random(f"match {seed} {number}"), choose)
        won += win_shares(rules, end)[own]
    return won


def strength(name, seed, share):
    sizes, options, games = MATCHES[name]
    tables, games, thinking = [rules_of(GAMES[name], seats, options) for seats in sizes], round(share * games), []
    print(f"{name}, seats {sizes} {options or ''}: expert wins {wilson(wins(tables, seed, games, thinking), games)}")
    if tables[0].cooperative:
        more = round(2.5 * games)
        print(f"  its rules of thumb alone win {wilson(wins(tables, seed, more, by_thumb=True), more)}")
        print(f"  greedy wins {wilson(wins(tables, seed, more), more)}")
    print(f"  a move takes {1000 * sum(thinking) / len(thinking):.1f} ms, and at most {1000 * max(thinking):.0f} ms")
