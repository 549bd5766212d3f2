"""Puts one blunder into a game between experts, and sees whether the review ranks it among that seat's three worst.

A blunder is chosen by a rule of the game, and not by the model. The experts have made-up deals of their own.
"""

import random

from domain.domination import moves as domination
from domain.domination.cards import SUIT_OF
from domain.immunity import moves as immunity
from domain.immunomon import moves as immunomon
from domain.immunowars import moves as immunowars
from domain.match.bots import next_bot_move
from domain.match.review.game import judge_move
from domain.match.review.report import ReviewedEventOf
from tests.benchmarks.review.strength import wilson
from tests.support.cards import starter_set
from tests.support.tables import Table


def _waste_a_card_that_scores(rules, state, seat, moves):
    scoring = [move.card for move in moves if isinstance(move, immunity.Play) and move.target != seat]
    return [immunity.Waste(card) for card in scoring if immunity.Waste(card) in moves]


def _give_up_a_leading_pile(rules, state, seat, moves):
    def leads(suit):
        rival = max(area.count(suit) for other, area in enumerate(state.areas) if other != seat)
        return state.areas[seat].count(suit) >= max(3, rival + 1)

    keeps = [move for move in moves if isinstance(move, domination.KeepCard | domination.TakeDiscard)]
    return [move for move in keeps if move.give_up and leads(move.give_up) and not leads(SUIT_OF[move.card])]


def _throw_away_armour(rules, state, seat, moves):
    unequips = [move for move in moves if isinstance(move, immunowars.Unequip)]
    return [move for move in unequips if state.boards[seat].worn(move.card, move.copy).armour >= 2]


def _leave_a_pathogen_alone(rules, state, seat, moves):
    attacks = [move for move in moves if isinstance(move, immunomon.Attack) and not state.units[move.target].tapped]
    return [immunomon.EndTurn()] if len({move.card for move in attacks}) >= 3 else []


# Seats, options, how many games, the blunder, and the turn by which the search for a chance to make it begins.
TRIALS = {
    "immunity": (2, {}, 8, _waste_a_card_that_scores, 40),
    "domination": (3, {"rounds": 3}, 7, _give_up_a_leading_pile, 60),
    "immunowars": (2, {}, 7, _throw_away_armour, 8),
    "immunomon": (1, {"difficulty": "ultra"}, 3, _leave_a_pathogen_alone, 12),
}


def rank_of_blunder(name, seed):
    """None if the game gave no chance to make it."""
    seats, options, _, blunders_among, latest = TRIALS[name]
    table, rng = Table(name, seats, options=options, seed=seed, card_set=starter_set(name)), random.Random(seed)
    from_turn, blunder, positions = rng.randint(1, latest), None, []
    while chosen := next_bot_move(table.match, ["expert"] * seats, rng):
        seat, move = chosen
        due = blunder is None and table.state.turn >= from_turn
        if due and (bad := blunders_among(table.rules, table.state, seat, table.legal(seat))):
            move, blunder = rng.choice(bad), (seat, table.match.version + 1)
        positions.append(table.match.copy_table().state)
        table.do(seat, move)
    if blunder is None:
        return None
    losses = {}
    for state, event in zip(positions, table.events[1:], strict=True):
        if event.seat == blunder[0]:
            judge_move(table.rules, state, event, judged := ReviewedEventOf(event.version, event.seat, [], [], []))
            losses[event.version] = judged.loss
    return sum(loss >= losses[blunder[1]] for loss in losses.values())


def blunders(name, seed, share):
    games, ranks, number = round(share * TRIALS[name][2]), [], 1000 * seed
    while len(ranks) < games:
        number += 1
        if rank := rank_of_blunder(name, number):
            ranks.append(rank)
    found = wilson(sum(rank <= 3 for rank in ranks), games)
    print(f"{name}: among the three worst in {found} games; the worst in {ranks.count(1)}. Ranks: {sorted(ranks)}")
