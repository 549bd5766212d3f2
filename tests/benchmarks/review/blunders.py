"""Puts one blunder into a game between experts, and sees whether the review ranks it among that seat's three worst.

A blunder is chosen by a rule of the game, and not by the model. The experts have made-up deals of their own.
"""

import random

from domain.domination import moves as domination
from domain.domination.cards import SUIT_OF
from domain.immunity import moves as immunity
from domain.immunomon import moves as immunomon
from domain.immunowars import moves as immunowars
from domain.match.review.report import MISTAKES
from tests.benchmarks.review.judging import TABLES, judged, play
from tests.benchmarks.review.strength import wilson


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


# The blunder, and the turn by which the search for a chance to make it begins.
TRIALS = {
    "immunity": (_waste_a_card_that_scores, 18),
    "domination": (_give_up_a_leading_pile, 25),
    "immunowars": (_throw_away_armour, 8),
    "immunomon": (_leave_a_pathogen_alone, 12),
}
GAMES = 25
OPEN = 0.1  # a game is open while the seat's chance is this far from 0 and 1


def planted(name, seed):
    """Its rank among the seat's moves, whether it is flagged, and whether the game was open. None if there was none."""
    blunders_among, latest = TRIALS[name]
    rng, made = random.Random(f"blunder {seed}"), []
    from_turn = rng.randint(1, latest)

    def swap(table, seat, move):
        if made or table.state.turn < from_turn:
            return move
        if bad := blunders_among(table.rules, table.state, seat, table.legal(seat)):
            made.extend((seat, table.match.version + 1))
            return rng.choice(bad)
        return move

    rules, decisions = play(name, ["expert"] * TABLES[name][0], seed, swap=swap)
    if not made:
        return None
    seat, version = made
    events = {each.version: each for each in judged(rules, [each for each in decisions if each.seat == seat])}
    blunder = events[events[version].counted_at or version]
    rank = sum(each.loss >= blunder.loss for each in events.values())
    return rank, blunder.judgement in MISTAKES, OPEN <= decisions[version - 2].chance <= 1 - OPEN


def blunders(name, seed, share):
    games, found, number = round(share * GAMES), [], 10_000 * seed + 2000
    while len(found) < games:
        number += 1
        if each := planted(name, number):
            found.append(each)
    ranks, flagged, _ = zip(*found, strict=True)
    in_open = [is_flagged for _, is_flagged, is_open in found if is_open]
    print(
        f"{name}: among the three worst in {wilson(sum(rank <= 3 for rank in ranks), games)} games; "
        f"flagged in {sum(flagged)}, and in {sum(in_open)} of {len(in_open)} open games. Ranks: {sorted(ranks)}",
        flush=True,
    )
