"""The CPU time of a review, against that of playing the same game with greedy bots."""

import time

from domain.match.review.game import review_game
from tests.support.cards import starter_set
from tests.support.tables import Table

# Table sizes, each with how many games. Options are the defaults.
TABLES = {"immunity": {2: 1}, "domination": {3: 1}, "immunowars": {2: 2}, "immunomon": {2: 1}}


def cost(name, seed, share):
    for seats, games in TABLES[name].items():
        games, playing, reviewing = max(1, round(share * games)), 0.0, 0.0
        for number in range(games):
            cards, began = starter_set(name), time.process_time()
            table = Table(name, seats, seed=1000 * seed + number, card_set=cards).play_out("greedy")
            played = time.process_time()
            review_game(table.rules, table.events)
            playing, reviewing = playing + played - began, reviewing + time.process_time() - played
        print(
            f"{table.rules.title}, {seats} seats, {games} games: {1000 * playing / games:.0f} ms to play, "
            f"{reviewing / games:.2f} s to review, ratio {reviewing / playing:.0f}"
        )
