"""Fits a game's model on simulated games, writes its weights, and scores it on games that it has not seen."""

import inspect
from collections import defaultdict
from pathlib import Path

import numpy as np

from domain.match.parts.review import Features
from domain.match.review.trials import unpacker
from domain.registry import GAMES
from tests.benchmarks.review.games import PLANS, games, rounds, rules_of

TRUST = 0.85  # TD(λ): how much of a position's target comes from beyond the next position
PASSES = 5
RIDGE = 0.3
TENTHS = np.arange(1, 10) / 10
SHARPNESS_PRIOR = 1500  # in positions' worth of evidence, so that a rare table size stays near the others

# Features that can only help, and those that can only hurt. Simulated games may suggest otherwise, since a seat that
# still holds a card is often one that could not use it; a search would then advise throwing good cards away.
SIGNS = {
    "immunity": ("waste_joker_on_top waste_goes_on_rival waste_goes_on_own mover_may_open_waste", ""),
    "domination": ("protected_if_led carry discard_on_offer", "exposed_to_jokers exposed_to_steals"),
    "immunowars": (
        "outlook log_outlook atp root_atp harm_in_reach harm_affordable can_kill held_harm held_damage held_healing "
        "held_atp held_cures held_armour held_income held_vaccines held_draws held_sale hand worn_damage worn_cures "
        "income vaccine_cover actions draws_due",
        "death_near dies_first dies_this_turn discards_due",
    ),
    "immunomon": (
        "log_army log_army_soon log_army_in_the_end log_hp log_least_hp log_full_hp healing damage_held engines "
        "spare_payment tappers weakest_army",
        "arrivals arrivals_while_weak enemies turns_to_clear damage_this_turn damage_to_clear log_damage_to_clear "
        "overrun damage_to_come log_damage_in_all pathogens_due",
    ),
}


class Positions:
    """Every row of every kept position, in flat arrays. A team's row is set against a row of zeros."""

    def __init__(self, name, played, read):
        rows, self.index, win, scales = [], [], [], []
        for number, game in enumerate(played):
            rules = rules_of(name, game.seats, game.options, game.version, game.own_set)
            for state in map(unpacker(rules), game.states):
                stage, scale, by_seat = read(rules, state, game)
                by_seat = dict(sorted(by_seat.items()))
                if rules.cooperative:
                    by_seat = {0: by_seat[0], 1: [0] * len(by_seat[0])}
                rows += by_seat.values()
                scales += [scale] * len(by_seat)
                win += [game.win[0], 1 - game.win[0]] if rules.cooperative else [game.win[seat] for seat in by_seat]
                self.index.append((number, stage, list(by_seat)))
        self.played, self.cooperative = played, GAMES[name].cooperative
        self.x, self.win = np.array(rows, dtype=float) * np.array(scales)[:, None], np.array(win)
        self.sizes = np.array([len(seats) for _, _, seats in self.index])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.game = self.spread([number for number, _, _ in self.index])
        self.stage = self.spread([stage for _, stage, _ in self.index])
        self.contenders = self.spread(self.sizes - self.cooperative)
        self.seat = np.array([seat for _, _, seats in self.index for seat in seats])

    def spread(self, by_position):
        return np.repeat(by_position, self.sizes, axis=0)

    def chances(self, weights, sharpness=None):
        strength = np.zeros(len(self.x))
        for stage, each in weights.items():
            strength[self.stage == stage] = self.x[self.stage == stage] @ each
        for count, factor in (sharpness or {}).items():
            strength[self.contenders == count] *= factor
        return softmax(strength, self.sizes)

    def part(self, chosen):
        """For a choice of whole positions, given by row: how many rows each has."""
        return self.sizes[chosen[self.starts]]

    def targets(self, chances):
        """Each position's λ-return. It has far less noise than the result, which depends on all later luck."""
        targets, ahead, last = self.win.copy(), {}, None
        for (number, _, seats), start in zip(reversed(self.index), self.starts[::-1].tolist(), strict=True):
            if number != last:
                ahead, last = dict(zip(seats, self.win[start:], strict=False)), number
            for row, seat in enumerate(seats, start):
                targets[row] = ahead.get(seat, 0)
                ahead[seat] = TRUST * targets[row] + (1 - TRUST) * chances[row]
        return targets


def softmax(strength, sizes):
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(strength - np.repeat(np.maximum.reduceat(strength, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)


def regress(x, sizes, targets, start, ridge, prior=0.0, signs=0):
    """A conditional logit by Newton's method, in which no weight goes against its sign."""
    weights, starts = start.copy(), np.cumsum(sizes) - sizes
    for _ in range(12):
        chances = softmax(x @ weights, sizes)
        weighted = x * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ x - means.T @ means + ridge * np.eye(len(weights))
        slope = x.T @ (targets - chances) - ridge * (weights - prior)
        before, weights = weights, best_within(signs, curvature, slope + curvature @ weights)
        if np.abs(weights - before).max() < 1e-3:
            break
    return weights


def best_within(signs, curvature, pull):
    """Minimises a quadratic by an active set: hold the worst offender at zero, or free one that wants to move back."""
    free = np.ones(len(pull), dtype=bool)
    for _ in range(10 * len(pull)):
        weights = np.zeros(len(pull))
        weights[free] = np.linalg.solve(curvature[np.ix_(free, free)], pull[free])
        against = weights * signs * np.sqrt(np.diag(curvature))
        wanted = (pull - curvature @ weights) * signs * ~free
        if against.min() < 0:
            free[against.argmin()] = False
        elif wanted.max() > 1e-6:
            free[wanted.argmax()] = True
        else:
            break
    return np.where(weights * signs < 0, 0, weights)


def fit_weights(positions, passes, signs=0):
    weights = {str(stage): np.zeros(positions.x.shape[1]) for stage in np.unique(positions.stage)}
    targets = positions.win
    for number in range(passes):
        if number:
            targets = positions.targets(positions.chances(weights))
        for stage in weights:
            rows = (positions.stage == stage) | (stage == "any")  # which learns from every game
            x, sizes = positions.x[rows], positions.part(rows)
            weights[stage] = regress(x, sizes, targets[rows], weights[stage], RIDGE, signs=signs)
    return weights


def fit_sharpness(positions, weights):
    """Against the real results, which corrects any drift of the λ-returns."""
    strength, sharpness = np.log(positions.chances(weights) + 1e-300)[:, None], {}
    for count in np.unique(positions.contenders).tolist():
        rows = positions.contenders == count
        fitted = regress(strength[rows], positions.part(rows), positions.win[rows], np.ones(1), SHARPNESS_PRIOR, 1.0)
        sharpness[count] = round(float(fitted[0]), 3)
    return sharpness


def by_model(rules, state, game):
    return rules.review_evaluator.features(state)


def by_standings(played):
    """The baseline: the standings, the mover, and how far the game has gone. It is fitted for each table size."""
    lengths = defaultdict(list)
    for game in played:
        lengths[game.seats].append(game.turns / rounds(game.options))
    usual = {seats: np.mean(turns) for seats, turns in lengths.items()}

    def read(rules, state, game):
        whole = usual[game.seats] * rounds(game.options)
        gone = min(1, state.turn / whole)
        standing, late = rules.standing(state), 1 / np.sqrt(whole * (1 - gone) + 2)
        if rules.cooperative:
            mean = np.log(1 + sum(standing) / len(standing) / 1000)
            return Features(str(game.seats), 1, {0: [1, gone, gone**2, mean, mean * gone, min(standing) > 0]})
        movers = rules.to_act(state) if rules.chance(state) is None else [state.active]
        rows = {
            seat: [each * by for each in (standing[seat], seat in movers) for by in (1, gone, late)]
            for seat in rules.in_play(state)
        }
        return Features(str(game.seats), 1, rows)

    return read


def write(name, weights, sharpness, seed, count):
    evaluator = GAMES[name].evaluator_type
    lines = [f'"""Written by `python -m tests.benchmarks.review fit` from {count} simulated games, seed {seed}."""']
    lines += ["", "WEIGHTS = {"]
    for stage, each in weights.items():
        pairs = zip(evaluator.feature_names, each.tolist(), strict=True)
        lines += [f'    "{stage}": {{', *(f'        "{key}": {value},' for key, value in pairs), "    },"]
    lines += ["}", "SHARPNESS = {", *(f"    {key}: {value}," for key, value in sharpness.items()), "}", ""]
    Path(inspect.getfile(evaluator)).with_name("weights.py").write_text("\n".join(lines), encoding="utf-8")


def score(test, chances, baseline):
    counted = test.seat == 0 if test.cooperative else np.ones(len(chances), dtype=bool)
    errors = [(each - test.win) ** 2 for each in (chances, baseline)]
    groups = {"all": list(range(len(test.played)))}
    for number, game in sorted(enumerate(test.played), key=lambda each: each[1].seats):
        groups.setdefault(f"{game.seats} seats", []).append(number)
    newest = max(game.version for game in test.played)
    groups["earlier rules"] = [number for number, game in enumerate(test.played) if game.version < newest]
    groups["own sets"] = [number for number, game in enumerate(test.played) if game.own_set]
    for title, numbers in groups.items():
        if (rows := counted & np.isin(test.game, numbers)).any():
            model, standings = (each[rows].mean() for each in errors)
            gain = _margin(test.game[rows], (errors[1] - errors[0])[rows])
            print(
                f"  {title:16} {len(numbers):5} games  Brier {model:.4f}, baseline {standings:.4f} (gain ±{gain:.4f})"
                f"  worst decile {_worst(test, chances, rows, np.quantile(chances[rows], TENTHS))}"
            )
    print(f"  worst of the bands 0-10%, 10-20% and so on: {_worst(test, chances, counted, TENTHS)}")


def _worst(test, chances, rows, edges):
    """In the bin where it is largest: the share won less the mean chance given, in points, with its 95% margin."""
    bins, missed = np.searchsorted(edges, chances), test.win - chances
    worst = max((rows & (bins == each) for each in np.unique(bins[rows])), key=lambda each: abs(missed[each].mean()))
    gap, margin = 100 * missed[worst].mean(), 100 * _margin(test.game[worst], missed[worst])
    return f"{gap:+.1f} ±{margin:.1f} at {chances[worst].mean():.0%}"


def _margin(game, values):
    """Of a mean, where the values of one game are not independent."""
    return 1.96 * np.sqrt((np.bincount(game, values - values.mean()) ** 2).sum()) / len(values)


def fit(name, seed, share, folder):
    plan = PLANS[name]
    played = games(name, "fit", seed, round(share * plan.fit), folder)
    positions = Positions(name, played, by_model)
    good, bad = (names.split() for names in SIGNS[name])
    signs = np.array([(each in good) - (each in bad) for each in GAMES[name].evaluator_type.feature_names])
    assert np.abs(signs).sum() == len(good + bad), "SIGNS names an unknown feature"
    weights = {stage: each.round(4) + 0.0 for stage, each in fit_weights(positions, PASSES, signs).items()}
    sharpness = fit_sharpness(positions, weights)
    write(name, weights, sharpness, seed, len(played))
    standings = by_standings(played)
    baseline = fit_weights(Positions(name, played, standings), 1)
    held_out = games(name, "test", seed, round(share * plan.test), folder)
    test = Positions(name, held_out, by_model)
    print(f"{GAMES[name].title}: fitted on {len(played)} games, {len(positions.index)} positions. Held out:")
    score(test, test.chances(weights, sharpness), Positions(name, held_out, standings).chances(baseline))
