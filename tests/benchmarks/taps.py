"""The taps of an Immunomon turn, with and without the one-tap buttons: `python -m tests.benchmarks.taps`."""

from collections import defaultdict
from itertools import takewhile
from statistics import mean

import msgspec

from domain.match.match import Match
from domain.match.viewer import Viewer
from domain.match.views import view
from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.games.commands.simulation import Simulation, simulate_game
from service.web.choices import choices, shortcuts

SEEDS = range(12)
FEW = 3  # as in taps.js: so few moves are all buttons


def made_by_one_tap(match, offered, events):
    """How many of the next moves one button makes. The same cards must attack, in any order."""
    moves = [msgspec.to_builtins(event.move) for event in events[: len(offered)]]
    for button in (button for row in shortcuts(offered).values() for button in row):
        sent = [choice.move for choice in button.choices]
        run = list(takewhile(sent.__contains__, moves[: len(sent)]))
        if run and all(move in run for move in sent[: len(run)]):
            after = match.copy()
            for event in events[: len(run)]:
                after.apply(event)
            if len(run) == len(sent) or run[0]["target"] not in after.state.units:
                return len(run)
    return 0


def turns(seed):
    draft = simulate_game(Simulation("immunomon", 2, ["greedy"], seed), starter_set(GAMES["immunomon"]), 0)
    match, events, taps, covered = Match(draft.match.rules), draft.events, defaultdict(lambda: [0, 0]), 0
    match.apply(events[0])
    for index, event in enumerate(events[1:], 1):
        offered = choices(match.rules, view(match, Viewer(event.seat), draft.game.players, {}), is_own_seat=True)
        choice = next(each for each in offered if each.move == msgspec.to_builtins(event.move))
        plain = 1 if len(offered) <= FEW else len(choice.sequence.taps) + (not choice.made_by_last_tap)
        taps[match.state.turn][0] += plain
        if not covered:
            covered = made_by_one_tap(match, offered, events[index:])
            taps[match.state.turn][1] += 1 if covered else plain
        covered = max(covered - 1, 0)
        match.apply(event)
    return [counts for turn, counts in taps.items() if turn]


if __name__ == "__main__":
    every = [turn for seed in SEEDS for turn in turns(seed)]
    for title, chosen in {"All": every, "20 to 28 taps": [turn for turn in every if 20 <= turn[0] <= 28]}.items():
        without, with_buttons = map(mean, zip(*chosen, strict=True))
        print(f"{title}: {len(chosen)} turns, {without:.1f} taps without and {with_buttons:.1f} with")
