"""How simulated games on the starter set end: python -m tests.benchmarks.immunowars_lengths [GAMES]"""

import sys
from statistics import mean

from tests.support.cards import starter_set
from tests.support.tables import Table


def measure(games, bot, mode, seats):
    cards = starter_set("immunowars")
    tables = (Table("immunowars", seats, options={"mode": mode}, seed=seed, card_set=cards) for seed in range(games))
    return [table.play_out(bot).state for table in tables]


if __name__ == "__main__":
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    everything = []
    for bot in ("greedy", "random"):
        for mode in ("normal", "blitzkrieg"):
            cells = []
            for seats in range(2, 7):
                states = measure(games, bot, mode, seats)
                everything += states
                cells.append(f"{mean(s.turn for s in states):.0f} ({mean(s.mass_mutation for s in states):.0%})")
            print(f"| `{bot}` | `{mode}` | {' | '.join(cells)} |")
    won = sum(state.status == "finished" for state in everything)
    print(f"{won} of {len(everything)} ended with a winner; the longest took {max(s.turn for s in everything)} turns.")
