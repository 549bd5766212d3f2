from math import exp, sqrt

import numpy as np
import pytest

from domain.match import commands
from projections.lake.caps import PastCap
from projections.stats import sparse, strength
from projections.stats.plackett_luce import Fit, against_the_game
from tests.benchmarks.strength import League, coverage, fitted, play

BOARD = "immunity/strength"


def beats(log, winner, loser, times=1):
    for _ in range(times):
        log.start("immunity", [winner, loser]).play(1).command(commands.Resign(), seat=1)


def in_order(*players):
    return tuple(((player,),) for player in players)


def two_players(wins, losses):
    """By bisection. Their difference d has a prior variance of 2 × 2², so wins − games × p = d ÷ 8."""
    low, high = -20, 20
    for _ in range(60):
        d = (low + high) / 2
        p = 1 / (1 + exp(-d))
        low, high = (d, high) if wins - (wins + losses) * p > d / 8 else (low, d)
    return d, 1 / sqrt((wins + losses) * p * (1 - p) + 1 / 8)


def test_the_player_with_more_wins_leads_though_the_rival_won_the_latest(log):
    beats(log, "Ana", "Bo", 13)
    beats(log, "Bo", "Ana", 10)
    log.catch_up()
    assert log.rows("immunity/leaderboard")[0]["player"] == "Bo"
    gap, error = two_players(13, 10)
    ana, bo = log.rows(BOARD)
    assert [(row["player"], row["rank"], row["games"], row["wins"]) for row in (ana, bo)] == [
        ("Ana", 1, 23, 13),
        ("Bo", 2, 23, 10),
    ]
    assert (ana["strength"], bo["strength"]) == pytest.approx((gap / 2, -gap / 2))
    assert ana["high"] - ana["strength"] == pytest.approx(1.959964 * error / 2)
    [pair] = log.rows(f"{BOARD}?by=player&compare=Ana,Bo")
    assert (pair["difference"], pair["high"]) == pytest.approx((gap, gap + 1.959964 * error))
    assert log.rows(f"{BOARD}?player=Bo") == [bo]
    assert log.rows(f"{BOARD}?tag=none") == log.rows(f"{BOARD}?by=player&compare=Ana,nobody") == []

    beats(log, "Cy", "Ana")
    beats(log, "Di", "Ed")
    log.games[-1].erase(0).erase(1)
    log.catch_up()
    rows = log.rows(BOARD)
    assert [(row["player"], row["rank"]) for row in rows] == [("Ana", 1), ("Bo", 2), ("Cy", 3)]
    assert (rows[2]["strength"] > rows[0]["strength"], rows[2]["low"], bool(rows[2]["reason"])) == (True, None, True)


def test_a_team_is_judged_together_and_a_board_has_a_limit(log, monkeypatch):
    assert log.start("immunomon", 2, options={"difficulty": "easy"}).play(bot="greedy").save().match.state.winners
    lost = log.start("immunomon", ["Di", "Ed"], options={"difficulty": "easy"}).play(1)
    lost.command(commands.Resign(), seat=0).command(commands.Resign(), seat=1)
    log.catch_up()
    rows = log.rows("immunomon/strength")
    assert {row["player"]: row["rank"] for row in rows} == {"Ana": 1, "Bo": 1, "Di": 3, "Ed": 3}
    monkeypatch.setattr(strength, "MAX_PLAYERS", 3)
    with pytest.raises(PastCap, match="4 players"):
        log.ask("immunomon/strength")


def test_a_draw_is_half_a_win_for_each():
    fit = Fit(2, {in_order(0, 1): 6, (((0,), (1,)),): 4})
    gap, error = two_players(8, 2)
    assert (fit.strengths[0] - fit.strengths[1], 2 * sqrt(fit.variances()[0])) == pytest.approx((gap, error))


def test_a_player_who_never_lost_has_a_finite_strength():
    found = Fit(2, {in_order(0, 1): 1_000_000}).strengths
    assert found[0] - found[1] == pytest.approx(two_players(1_000_000, 0)[0])
    ladder = Fit(12, {in_order(*range(12)): 100_000}).strengths
    assert list(ladder) == sorted(ladder, reverse=True)
    assert ladder[0] < 100
    teams = Fit(2, {against_the_game((0,), True): 100_000, against_the_game((1,), False): 100_000}).strengths
    assert teams[0] == pytest.approx(-teams[1]) == pytest.approx(10.5, abs=0.5)


def test_beating_the_strong_counts_for_more():
    """0 and 1 both win 6 of 10, but 0's opponent beats 1's 9 times in 10."""
    pairs = {(0, 2): 6, (2, 0): 4, (1, 3): 6, (3, 1): 4, (2, 3): 9, (3, 2): 1}
    found = Fit(4, {in_order(*pair): times for pair, times in pairs.items()}).strengths
    assert found[0] > found[1] + 1


@pytest.mark.parametrize(
    "league",
    [
        League(12, 120, 3),
        League(12, 120, 3, level_within=0.3),
        League(12, 120, 3, only_winner=True),
        League(6, 240, 2, team=True),
        League(12, 200, 4, partners=True),
        League(12, 200, 2, plays_of_a_deal=3),
    ],
)
def test_the_intervals_cover(league):
    held, _ = coverage(league, leagues=900 // league.players)
    assert 0.925 <= held <= 0.975


@pytest.mark.parametrize("more", [{}, {"club": 20}, {"partners": True}, {"team": True}, {"plays_of_a_deal": 3}])
def test_a_large_board_is_fitted_as_a_small_one_with_nearly_the_same_intervals(more, monkeypatch):
    league, luck = League(200, 1_000, 4, level_within=0.3, **more), np.random.default_rng(0)
    results, _ = play(league, luck.normal(0, 0.7, league.players), luck)
    exact = fitted(league, results)
    monkeypatch.setattr(sparse, "MAX_DENSE", 0)
    large = fitted(league, results)
    assert large.strengths == pytest.approx(exact.strengths, abs=1e-8)
    assert large.variance_of_difference(0, 1) == pytest.approx(exact.variance_of_difference(0, 1))
    widths = np.sqrt(large.variances() / exact.variances())
    assert (widths.mean(), 0.85 < widths.min() < widths.max() < 1.15) == (pytest.approx(1, abs=0.02), True)
