"""How the expert does against greedy bots."""

import random
import time
from math import sqrt

from domain.match.review.chances import win_shares
from domain.match.review.search import expert_move
from tests.benchmarks.review.games import play, rules_of

# Seats, options and games. The expert takes each seat in turn; in a cooperative game it takes them all.
MATCHES = {
    "immunity": (2, {}, 200),
    "domination": (3, {}, 100),
    "immunowars": (2, {}, 600),
    "immunomon": (2, {"difficulty": "ultra"}, 150),
}


def wilson(won, games):
    share, z = won / games, 1.96
    middle, half = share + z * z / (2 * games), z * sqrt(share * (1 - share) / games + z * z / (4 * games * games))
    low, high = ((middle + side * half) / (1 + z * z / games) for side in (-1, 1))
    return f"{100 * share:.1f}% ({100 * low:.1f} to {100 * high:.1f}) of {games}"


def wins(rules, seed, games, thinking=None):
    """With a list for `thinking` the expert plays, and the CPU time of each of its moves is added to it."""
    won = 0
    for number in range(games):
        own, bots = number % rules.seats, random.Random(f"bots {seed} {number}")

        def choose(state, seat, moves, own=own, bots=bots):
            if thinking is None or (seat != own and not rules.cooperative):
                return rules.greedy_move(state, seat, moves, bots)
            began = time.process_time()
            move = expert_move(rules, state, seat, moves, bots)
            thinking.append(time.process_time() - began)
            return move

        end = play(rules, random.Random(f"match {seed} {number}"), choose)
        won += win_shares(rules, end)[own]
    return won


def strength(name, seed, share, folder):
    seats, options, games = MATCHES[name]
    rules, games, thinking = rules_of(name, seats, options), round(share * games), []
    won = wins(rules, seed, games, thinking)
    print(f"{rules.title}, {seats} seats {options or ''}: expert wins {wilson(won, games)}")
    if rules.cooperative:
        print(f"  greedy wins {wilson(wins(rules, seed, 3 * games), 3 * games)}")
    print(f"  a move takes {1000 * sum(thinking) / len(thinking):.1f} ms, and at most {1000 * max(thinking):.0f} ms")
