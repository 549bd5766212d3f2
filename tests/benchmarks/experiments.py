"""Proves the intervals of `experiment` and `worth` against the exact values of the game in `race.py`.

    python -m tests.benchmarks.experiments

Each study runs until a precision, as the commands do, so the rule for stopping is proved with them.
"""

import argparse
from collections import defaultdict
from statistics import mean

from service.experiments.compare import compare
from service.experiments.deals import new_variant
from service.experiments.plan import Plan
from service.experiments.worth import rank_cards
from service.workers.executors import open_executor
from tests.benchmarks.race import STRONG, WEAK, Race, true_differences, true_worths

A, B = (new_variant(Race, 2, cards, {}) for cards in (STRONG, WEAK))


def show(title, truths, found):
    """`found` holds each study's value, low and high for each key. Returns the share of intervals that cover."""
    print(title)
    covered = []
    for key, studies in found.items():
        covers = [low <= float(truths[key]) <= high for _, low, high in studies]
        covered += covers
        values = mean(value for value, _, _ in studies)
        print(f"  {key!s:30} true {truths[key]:+.4f}  mean {values:+.4f}  covered {mean(covers):.1%}")
    print(f"  all {len(covered)} intervals: {mean(covered):.1%}", flush=True)
    return mean(covered)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--precision", type=float, default=0.25)
    parser.add_argument("--cores", type=int)
    given = parser.parse_args()
    plans = [Plan("greedy", seed, precision=given.precision) for seed in range(given.studies)]
    with open_executor(given.cores) as executor:
        differences, worths = defaultdict(list), defaultdict(list)
        comparisons = [compare(executor, A, B, plan) for plan in plans]
        for row in (row for each in comparisons for row in each.rows):
            differences[row.measure, row.card].append((row.difference, row.low, row.high))
        title = f"experiment: {given.studies} studies of {mean(each.games for each in comparisons):.0f} deals"
        shares = [show(title, true_differences(STRONG, WEAK), differences)]
        rankings = [rank_cards(executor, A, [], plan) for plan in plans]
        for row in (row for each in rankings for row in each.rows):
            worths[row.card].append((row.worth, row.low, row.high))
        title = f"worth: {given.studies} studies of {mean(each.games for each in rankings):.0f} deals"
        shares.append(show(title, true_worths(STRONG), worths))
    if not all(0.93 <= share <= 0.97 for share in shares):
        raise SystemExit("The intervals do not hold.")


if __name__ == "__main__":
    main()
