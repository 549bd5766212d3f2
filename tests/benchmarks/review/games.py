"""Seeded simulated games, to fit the models on and to test them on."""

import pickle
import random
from functools import cache
from math import sqrt
from typing import NamedTuple

import msgspec

from domain.match.chance import CardRequest
from domain.match.moves import Reveal, Roll
from domain.match.play import advance
from domain.match.review.chances import win_shares
from domain.match.review.trials import make, pack
from domain.match.step import Step
from domain.opening import new_setup, rules_for
from domain.refusal import Refusal
from domain.registry import GAMES, versions_of
from tests.support.cards import starter_set

SLIPS = (0, 0, 0.02, 0.08)  # how often a seat moves at random: the model must also know what poor moves lead to
OWN_SETS = 40  # to fit on, and as many others to test on
MAX_TURNS = 400  # a game that stalls is left out


def _immunity(rng):
    seats = rng.choice([2] * 12 + [3, 3, 3, 4, 4, *range(3, 13)])
    count = rng.choice([1, 1, 2, 2, 3] if seats == 2 else [1, 1, 2, seats] if seats < 5 else [1, 1, 1, 2])
    return seats, {"rounds": count, "waste_play": rng.choice(["after_four_on_camps"] * 4 + ["after_water_gone"])}


def _domination(rng):
    lengths = [{"rounds": count} for count in (1, 1, 1, 1, 2, 2, 2, 3, 4, 10)]
    return rng.choice([3, 3, 4, 5]), rng.choice([*lengths, {"target_points": rng.choice([15, 30, 50])}])


def _immunowars(rng):
    options = {"mode": rng.choice(["normal", "normal", "blitzkrieg"])}
    return rng.choice([2] * 7 + [3, 3, 4, 5, 6]), options | {"responses": rng.choice(["none", "none", "lethal", "all"])}


def _immunomon(rng):
    difficulty = rng.choice(["easy", "normal", "normal", "hard", "ultra", "ultra", "ultra"])
    return rng.choice([1, 1, 1, 2, 2, 3, 3, 4, *range(1, 9)]), {"difficulty": difficulty}


class Plan(NamedTuple):
    table: object  # from a random source to a number of seats and the options
    kept: float  # how many of a game's positions are kept, as a share that shrinks with its seats and rounds
    fit: int  # games
    test: int


PLANS = {
    "immunity": Plan(_immunity, 0.2, 600, 500),
    "domination": Plan(_domination, 0.35, 800, 600),
    "immunowars": Plan(_immunowars, 0.3, 1500, 750),
    "immunomon": Plan(_immunomon, 0.12, 1080, 840),
}


class Played(NamedTuple):
    seats: int
    options: dict
    version: int
    own_set: str | None  # its seed
    states: list[bytes]
    win: list[float] | None
    turns: int


@cache
def card_set(name, seed):
    """The starter set; or with a seed, one that an owner might make of it, with other figures and counts."""
    starter = starter_set(GAMES[name])
    if seed is None:
        return starter
    rng = random.Random(seed)

    def vary(part, field=None):
        if isinstance(part, dict):
            return {key: vary(value, key) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [vary(each) for each in part]
        if field in ("amount", "attack", "hp", "armour", "atp", "timers", "copies") and part > 0:
            return max(1, int(part * rng.uniform(0.5, 1.5) + rng.random()))
        return part

    while True:
        try:
            varied = msgspec.convert(vary(msgspec.to_builtins(starter)) | {"name": "own"}, type(starter))
            varied.check()
        except (msgspec.ValidationError, Refusal):
            continue
        return varied


def rules_of(name, seats, options, version=None, own_set=None):
    cards = card_set(name, own_set)
    if version == 1:
        options = {key: value for key, value in options.items() if key != "responses"}
    wanted = {"seats": seats, "options": options, "card_set": cards, "rules_version": version}
    return rules_for(new_setup(GAMES[name], game_id="", dealing="server", commitment="", **wanted), cards)


def rounds(options):
    return options.get("rounds") or options.get("target_points", 10) / 10


def play(rules, rng, choose, seen=lambda state: None):
    """A game with no log, which is quicker. `choose(state, seat, moves)` may answer None out of turn."""
    state = rules.blank()
    step = Step(rules, state, 0)
    rules.start(state, step)
    advance(step)
    while state.status == "playing" and state.turn < max(MAX_TURNS, rules.max_turns * rules.won_on_points):
        seen(state)
        if request := rules.chance(state):
            if isinstance(request, CardRequest):
                report = Reveal((rng.choice(state.piles[request.pile].instances).partition("#")[0],))
            else:
                report = Roll(rng.randint(1, request.sides))
            make(rules, state, request.seat, report)
            continue
        awaited = rules.to_act(state)
        others = [seat for seat in rules.in_play(state) if seat not in awaited] if rules.out_of_turn else []
        for seat in others + awaited:
            if (moves := rules.legal_moves(state, seat)) and (move := choose(state, seat, moves)):
                make(rules, state, seat, move)
                break
    return state


def simulate(name, purpose, seed, number):
    plan, rng = PLANS[name], random.Random(f"{name} {purpose} {seed} {number}")
    seats, options = plan.table(rng)
    version = rng.choice([each.version for each in versions_of(GAMES[name])] + [GAMES[name].version] * 3)
    own_set = f"{purpose} {seed} {rng.randrange(OWN_SETS)}" if GAMES[name].starter_set and rng.random() < 0.3 else None
    rules = rules_of(name, seats, options, version, own_set)
    slips, sensible, states = [rng.choice(SLIPS) for _ in range(seats)], rng.random() < 0.6, []

    def choose(state, seat, moves):
        if rng.random() < slips[seat] and seat in rules.to_act(state):
            return rules.random_move(state, seat, moves, rng)
        moves = rules.review_evaluator.sensible(state, seat, moves) if sensible else moves
        return rules.greedy_move(state, seat, moves, rng)

    kept = plan.kept / sqrt(rounds(options) * seats)  # so that long games do not outweigh the others
    end = play(rules, rng, choose, lambda state: rng.random() < kept and states.append(pack(state)))
    win = win_shares(rules, end) if end.status == "finished" else None
    return Played(seats, options, version, own_set, states, win, end.turn)


def games(name, purpose, seed, count, folder=None):
    """`folder` keeps them for the next run."""
    path = folder and folder / f"{name}-{purpose}-{seed}.pickle"
    kept = pickle.loads(path.read_bytes()) if path and path.exists() else []
    if len(kept) < count:
        kept += [simulate(name, purpose, seed, number) for number in range(len(kept), count)]
        if path:
            path.write_bytes(pickle.dumps(kept))
    return [game for game in kept[:count] if game.win is not None and game.states]
