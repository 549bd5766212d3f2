"""How many moves greedy bots make in a second of CPU, in memory, beside another checkout if one is given.

    python -m tests.benchmarks.engine [--against CHECKOUT] [--rounds N] [GAME ...]

The checkouts take turns at the same seeded games, and must give the same moves and facts.
So the games are played under version 1 of the rules, with only the names that every release has.
"""

import argparse
import inspect
import os
import subprocess
import sys
import time
from hashlib import sha256
from pathlib import Path
from random import Random
from statistics import median

import msgspec

import projections  # noqa: F401 (it finds the installed games)
from domain.match.bots import next_bot_move
from domain.match.chance import SeededDealer
from domain.match.decide import decide
from domain.match.match import Match
from domain.opening import game_named, new_setup, rules_for
from tests.support.cards import starter_set

SEATS = {"immunity": 3, "domination": 3, "immunowars": 3, "immunomon": 2}
MOVES_A_ROUND = 3_000
FIRST_RULES = {"rules_version": 1} if "rules_version" in inspect.signature(new_setup).parameters else {}


def play_round(name, number):
    """Moves a second, and a hash of all that happened."""
    game, bots, luck, log, spent = game_named(name), ["greedy"] * SEATS[name], Random(number), [], 0.0
    cards = starter_set(game)
    fixed = {"game_id": "", "seats": len(bots), "dealing": "server", "options": {}, "commitment": ""}
    setup = new_setup(game, card_set=cards, **fixed, **FIRST_RULES)
    while len(log) < MOVES_A_ROUND:
        began = time.process_time()
        dealer, match, events = SeededDealer(luck.randbytes(32)), Match(rules_for(setup, cards)), []
        decide(match, None, setup, dealer)
        while chosen := next_bot_move(match, bots, luck):
            events.append(decide(match, *chosen, dealer))
        spent += time.process_time() - began
        log += map(msgspec.json.encode, events)
    return len(log) / spent, sha256(b"".join(log)).hexdigest()


class Side:
    """This file, run on one checkout's code."""

    def __init__(self, checkout):
        self.process = subprocess.Popen(
            [sys.executable, "-P", __file__, "--side"],
            env={**os.environ, "PYTHONPATH": str(checkout)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def play(self, name, number):
        print(name, number, file=self.process.stdin, flush=True)
        rate, digest = self.process.stdout.readline().split()
        return float(rate), digest


def compare(checkouts, names, rounds):
    sides = [Side(checkout) for checkout in checkouts]
    try:
        for name in names:
            played = [[side.play(name, number) for side in sides] for number in range(rounds + 1)][1:]
            if any(ours[1] != theirs[1] for ours, *others in played for theirs in others):
                sys.exit(f"The checkouts played different games of {name}.")
            line = f"{name:<11} {median(each[0][0] for each in played):>7,.0f} moves a second"
            if len(sides) > 1:
                ratios = [ours[0] / theirs[0] for ours, theirs in played]
                line += f", {median(ratios):.2f} times the other's (rounds: {min(ratios):.2f} to {max(ratios):.2f})"
            print(line)
    finally:
        for side in sides:
            side.process.communicate()


def main():
    if sys.argv[1:] == ["--side"]:
        for name, number in map(str.split, sys.stdin):
            print(*play_round(name, int(number)), flush=True)
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", nargs="*", metavar="GAME", default=list(SEATS))
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=9)
    asked = parser.parse_args()
    compare([Path(__file__).parents[2], *filter(None, [asked.against])], asked.games, asked.rounds)


if __name__ == "__main__":
    main()
