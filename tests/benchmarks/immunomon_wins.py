"""How often greedy bots win Immunomon's starter set: `python -m tests.benchmarks.immunomon_wins GAMES SEATS...`."""

import sys
from typing import get_args

from domain.immunomon.options import Difficulty
from tests.support.cards import starter_set
from tests.support.tables import Table


def main(games, *table_sizes):
    for seats in table_sizes:
        for difficulty in get_args(Difficulty):
            wins = events = 0
            for seed in range(games):
                setup = {"options": {"difficulty": difficulty}, "seed": seed, "card_set": starter_set("immunomon")}
                game = Table("immunomon", seats, **setup).play_out("greedy")
                wins, events = wins + bool(game.state.winners), events + len(game.events)
            print(f"{seats} seats, {difficulty}: won {wins} of {games}, {events / games:.0f} events a game", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
