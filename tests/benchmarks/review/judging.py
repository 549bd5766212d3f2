"""Simulated games and the judgement of their moves, without the luck that takes much of a review's time."""

import random
from typing import Any, NamedTuple

from domain.match.bots import next_bot_move
from domain.match.review.chances import win_chances
from domain.match.review.game import lines_made
from domain.match.review.judge import Judge
from domain.match.review.report import ReviewedEventOf
from tests.support.cards import starter_set
from tests.support.tables import Table

# Short games: seats and options.
TABLES = {
    "immunity": (2, {"rounds": 1}),
    "domination": (3, {"rounds": 1}),
    "immunowars": (2, {}),
    "immunomon": (1, {"difficulty": "ultra"}),
}


class Decision(NamedTuple):
    """The arguments of `Judge.verdict`."""

    state: Any
    seat: int
    made: tuple
    chance: float
    version: int


def play(name, bots, seed, options=None, swap=lambda table, seat, move: move):
    """The game's rules and decisions. `swap` can put another move in place of a bot's."""
    table = Table(name, len(bots), options=options or TABLES[name][1], seed=seed, card_set=starter_set(name))
    rng, states = random.Random(seed), []
    while chosen := next_bot_move(table.match, bots, rng):
        states.append(table.match.copy_table().state)
        table.do(chosen[0], swap(table, *chosen))
    made = lines_made(table.events, ())
    return table.rules, [
        Decision(state, event.seat, made[event.version], win_chances(table.rules, state)[event.seat], event.version)
        for state, event in zip(states, table.events[1:], strict=True)
    ]


def judged(rules, decisions):
    judge, events = Judge(rules), [ReviewedEventOf(each.version, each.seat, [], [], []) for each in decisions]
    for each, event in zip(decisions, events, strict=True):
        judge.judge(each.state, each.made, each.chance, event)
    return events
