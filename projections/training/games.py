"""Seeded simulated games, to fit a model on and to test it on."""

import random
from collections.abc import Callable
from functools import cache
from math import inf, sqrt
from typing import Any, NamedTuple

import msgspec

from domain.cardsets.base import CardSet
from domain.match.chance import CardRequest
from domain.match.moves import Move, Reveal, Roll
from domain.match.play import advance
from domain.match.review.chances import win_shares
from domain.match.review.training import TrainingPlan
from domain.match.review.trials import make, pack
from domain.match.rules import Rules
from domain.match.state import State, card_of
from domain.match.step import Step
from domain.opening import at_version, new_setup
from domain.refusal import Refusal
from domain.registry import versions_of
from projections.packages import game_module
from projections.shipped_sets import starter_set

Game = type[Rules[Any]]

SLIPS = (0, 0, 0.02, 0.08)  # how often a seat moves at random: the model must also know what poor moves lead to
EARLY_SLIPS = 0.15  # the same with `assumes_greedy`: in a third of the games, before any position is kept
EARLY_ROUNDS = 10  # for how many turns of each seat, at most
OWN_SETS = 40  # to fit on, and as many others to test on
MAX_TURNS = 400  # a game that stalls is left out
MAX_STEPS = 100_000  # moves, cards and dice
MAX_TRIES = 10_000  # at varying a card set so that it is still valid


class CannotFit(Exception):
    """The message tells the game's author why."""


class Played(NamedTuple):
    rules: Rules[Any]
    rounds: float
    own_set: bool
    states: list[bytes]
    win: list[float]
    turns: int


def plan_of(game: Game) -> TrainingPlan:
    return getattr(game_module(game, "training"), "PLAN", TrainingPlan())


@cache
def card_set(game: Game, seed: str | None) -> CardSet | None:
    """The starter set; or with a seed, one that an owner might make of it, with other figures and counts."""
    starter = starter_set(game)
    if seed is None or starter is None:
        return starter
    rng, fields = random.Random(seed), plan_of(game).varied_fields

    def vary(part: Any, field: str | None = None) -> Any:
        if isinstance(part, dict):
            return {key: vary(value, key) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [vary(each) for each in part]
        if field in fields and part > 0:
            return max(1, int(part * rng.uniform(0.5, 1.5) + rng.random()))
        return part

    for _ in range(MAX_TRIES):
        try:
            varied = msgspec.convert(vary(msgspec.to_builtins(starter)) | {"name": "own"}, type(starter))
            varied.check()
        except (msgspec.ValidationError, Refusal):
            continue
        return varied
    raise CannotFit("The starter set is never valid once the plan's `varied_fields` have been varied.")


def rules_of(
    game: Game, seats: int, options: dict[str, Any], version: int | None = None, own_set: str | None = None
) -> Rules[Any]:
    """An earlier version is given only the options that it has."""
    cards, kind = card_set(game, own_set), at_version(game, version or game.version)
    later = set(game.options_type.__struct_encode_fields__) - set(kind.options_type.__struct_encode_fields__)
    options = {key: value for key, value in options.items() if key not in later}
    setup = new_setup(kind, game_id="", seats=seats, dealing="server", options=options, commitment="", card_set=cards)
    return kind(setup, cards)


def play(
    rules: Rules[Any],
    rng: random.Random,
    choose: Callable[[Any, int, list[Move]], Move | None],
    seen: Callable[[State], None] = lambda state: None,
) -> State:
    """A game with no log, which is quicker. `choose(state, seat, moves)` may answer None out of turn."""
    state: State = rules.blank()
    step = Step(rules, state, 0)
    rules.start(state, step)
    advance(step)
    for _ in range(MAX_STEPS):
        if state.status != "playing" or state.turn >= max(MAX_TURNS, rules.max_turns * rules.won_on_points):
            break
        seen(state)
        if isinstance(request := rules.chance(state), CardRequest):
            card, _ = card_of(rng.choice(state.piles[request.pile].instances))
            make(rules, state, request.seat, Reveal((card,)))
        elif request:
            make(rules, state, request.seat, Roll(rng.randint(1, request.sides)))
        else:
            _move(rules, state, choose)
    return state


def _move(rules: Rules[Any], state: State, choose: Callable[[Any, int, list[Move]], Move | None]) -> None:
    awaited = rules.to_act(state)
    others = [seat for seat in rules.in_play(state) if seat not in awaited] if rules.out_of_turn else []
    for seat in others + awaited:
        if (moves := rules.legal_moves(state, seat)) and (move := choose(state, seat, moves)):
            make(rules, state, seat, move)
            return
    raise CannotFit(f"A game came to a point at which nobody can move. Run `tablelog games check {rules.name}`.")


@cache
def _sizes(game: Game) -> list[int]:
    sizes = []
    for seats in range(game.min_seats, game.max_seats + 1):
        try:
            sizes.append(rules_of(game, seats, {}).seats)
        except Refusal:
            continue
    if not sizes:
        raise CannotFit("No number of seats can play with the default options. Give the plan a `table`.")
    return sizes


def simulate(game: Game, purpose: str, seed: int, number: int) -> Played | None:
    """None for a game that stalled, or of which no position was kept."""
    plan, rng = plan_of(game), random.Random(f"{game.name} {purpose} {seed} {number}")
    seats, options = plan.table(rng) if plan.table else (rng.choice(_sizes(game)), {})
    versions = [each.version for each in versions_of(game) if each.evaluator_type is game.evaluator_type]
    version = rng.choice(versions + [game.version] * 3)
    own_set = f"{purpose} {seed} {rng.randrange(OWN_SETS)}" if plan.varied_fields and rng.random() < 0.3 else None
    rules = rules_of(game, seats, options, version, own_set)
    slips, is_sensible = [rng.choice(SLIPS) for _ in range(seats)], rng.random() < 0.6
    slips_until, kept_from = inf, 0
    if plan.assumes_greedy:
        slips, is_sensible = [EARLY_SLIPS] * seats, False
        slips_until = kept_from = rng.choice([0, 0, rng.randint(1, EARLY_ROUNDS * seats)])
    evaluator = rules.evaluator_type(rules) if rules.evaluator_type and is_sensible else None
    kept = plan.kept / sqrt(plan.rounds(options) * seats)  # so that long games do not outweigh the others
    states: list[bytes] = []

    def choose(state: Any, seat: int, moves: list[Move]) -> Move | None:
        if state.turn < slips_until and rng.random() < slips[seat] and seat in rules.to_act(state):
            return rules.random_move(state, seat, moves, rng)
        return rules.greedy_move(state, seat, evaluator.sensible(state, seat, moves) if evaluator else moves, rng)

    def keep(state: State) -> None:
        if state.turn >= kept_from and rng.random() < kept:
            states.append(pack(state))

    end = play(rules, rng, choose, keep)
    if end.status != "finished" or not states:
        return None
    return Played(rules, plan.rounds(options), own_set is not None, states, win_shares(rules, end), end.turn)
