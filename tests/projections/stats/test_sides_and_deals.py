"""Partners, a lowest score that wins, and deals that several tables play."""

from random import Random

import pytest
from polars.testing import assert_frame_equal

from domain.match import commands
from domain.match.moves import Reveal, Roll
from projections.lake.caps import Caps
from projections.standings import League, LeagueGames
from projections.stats import census
from projections.stats.standings import standings
from tests.support.made_up import HAND, PACK, Aces, registered

ROOM, OTHER_ROOM = ["Ana", "Bo", "Cy", "Di"], ["Ed", "Flo", "Gus", "Hal"]


@pytest.fixture(autouse=True)
def aces():
    with registered(Aces):
        yield


def board(log, deal, players=ROOM, dice=(3, 4), **more):
    """`deal` is a seed, or the pack in the order dealt."""
    pack = Random(deal).sample(PACK, len(PACK)) if isinstance(deal, int) else deal
    game = log.start("aces", players, dealing="table", **more)
    for seat in range(4):
        game.do(seat, Reveal(tuple(pack[seat * HAND : (seat + 1) * HAND])))
    for seat, value in enumerate(dice):
        game.do(seat, Roll(value))
    return game.save()


def by(rows, key, *columns):
    return {row[key]: tuple(row[name] for name in columns) for row in rows}


def league(log, points):
    asked = League(LeagueGames(None, "aces", [], [], None, None), list(map(float, points)))
    found = standings(log.connection, log.folder, asked, Caps(threads=1))
    return {row.player: (row.rank, row.points, row.wins, row.total_score) for row in found.rows}


def test_partners_each_have_the_whole_win_and_the_lowest_score_takes_it(log):
    board(log, PACK, dice=(5, 6))  # Ana holds the four aces: 1 against 6
    board(log, PACK, OTHER_ROOM, dice=(6, 2))  # a tie at 2
    log.catch_up()
    assert log.select("seats", "side, score, win, final_place", "ORDER BY game, seat") == [
        *[(0, 1, 1, 1), (1, 6, 0, 2)] * 2,
        *[(0, 2, 0.5, 1), (1, 2, 0.5, 1)] * 2,
    ]
    assert [row["win_rate"] for row in log.rows("aces/seat-advantage")] == [0.75, 0.25, 0.75, 0.25]
    [spread] = log.rows("aces/score-spread")
    assert (spread["spread"], spread["margin"], spread["mean_score"]) == (2.5, 2.5, 2.75)
    assert by(log.rows("aces/head-to-head?player=Ana"), "opponent", "ahead_rate") == {"Bo": (1,), "Di": (1,)}
    for statistic, value in (("strength", "strength"), ("leaderboard", "rating")):
        rated = by(log.rows(f"aces/{statistic}"), "player", value, "wins")
        assert rated["Ana"] == rated["Cy"] > rated["Ed"] == rated["Flo"] > rated["Bo"] == rated["Di"]
    table = league(log, [3, 1])
    assert [table[name] for name in ("Ana", "Cy", "Ed", "Bo")] == [
        (1, 3, 1, 1),
        (1, 3, 1, 1),
        (3, 2, 0.5, 2),
        (7, 1, 0, 6),
    ]


def test_results_go_by_the_lowest_score_and_so_does_the_tie_break(log):
    for players, scores in ((ROOM, (10, 30, 10, 30)), (OTHER_ROOM, (25, 20, 25, 20))):
        log.start("aces", players, dealing="table").command(commands.EnterResult(scores, (), None))
    log.catch_up()
    assert log.select("result_seats", "final_place", "ORDER BY game, seat") == [(n,) for n in (1, 2, 1, 2, 2, 1, 2, 1)]
    assert log.select("seats") == log.select("games") == []
    table = league(log, [1])
    assert [(table[name][0], table[name][3]) for name in ("Ana", "Flo", "Ed", "Bo")] == [
        (1, 10),
        (3, 20),
        (5, 25),
        (7, 30),
    ]


def test_a_forfeit_loses_for_the_side_and_only_the_partner_earns_its_place(log):
    log.start("aces", ROOM, dealing="table").command(commands.Forfeit(1))
    log.catch_up()
    assert {name: row[1] for name, row in league(log, [3, 1]).items()} == {"Ana": 3, "Cy": 3, "Di": 1, "Bo": 0}


def test_the_last_hand_dealt_counts_as_much_as_the_first(log):
    """Of four deals, the seat that holds every ace wins each: (3/4 · 1/2 + 1/4 · 1/2) ÷ (4 · 3/16) for each seat."""
    for turn in range(4):
        board(log, PACK[-turn * HAND :] + PACK[: -turn * HAND])
    log.catch_up()
    rows = log.rows("aces/card-impact?card=AS&by=seat")
    assert [row["impact"] for row in rows] == pytest.approx([2 / 3] * 4)


def test_a_deal_played_alike_is_a_copy_only_with_the_same_players(log):
    board(log, 1), board(log, 1, OTHER_ROOM), board(log, 1)
    log.catch_up()
    answer = log.ask("aces/seat-advantage")
    assert (answer.games, answer.excluded["duplicate_games"]) == (2, 1)


QUESTIONS = (
    "seat-advantage?",
    "card-impact?by=rank&",
    "card-impact?by=seat,rank&compare=0,3&",
    "draw-fairness?by=seat&",
)


def test_a_second_table_with_the_same_outcomes_narrows_no_interval_whatever_part_it_is_in(log, monkeypatch):
    for deal in range(14):
        board(log, deal, tags=["open"])
    board(log, 0, OTHER_ROOM)
    log.catch_up()
    for deal in range(1, 14):
        board(log, deal, OTHER_ROOM)
    log.catch_up()
    for parts in (census.split, lambda segments, _: [(segment,) for segment in segments]):
        monkeypatch.setattr(census, "split", parts)
        for path in QUESTIONS:
            once, twice = log.ask(f"aces/{path}tag=open"), log.ask(f"aces/{path}")
            assert (once.games, twice.games) == (14, 28)
            assert once.rows["low"].count()
            shown = [name for name in ("low", "high", "reason", "p_value") if name in once.rows.columns]
            assert_frame_equal(once.rows.select(shown), twice.rows.select(shown), abs_tol=1e-8)


def test_a_deal_is_one_unit_though_its_games_end_in_different_ways(log):
    for deal in range(9):
        board(log, deal)
        board(log, deal, OTHER_ROOM, dice=()).command(commands.Resign(), seat=1)
    log.catch_up()
    assert {(row["games"], row["low"]) for row in log.rows("aces/seat-advantage")} == {(18, None)}
    [length] = log.rows("aces/game-length")
    assert (length["games"], length["median_turns"], length["median_turns_low"]) == (18, 0, None)


def test_playing_a_deal_again_tells_less_of_strength_than_a_new_deal(log):
    for deal in range(12):
        for again, dice in enumerate(((1, 6), (1, 5)) if deal % 3 else ((6, 1), (5, 1))):
            even = PACK[::4] + PACK[1::4] + PACK[2::4] + PACK[3::4]  # an ace each
            for tag, seed in (("again", deal), ("new", 100 + 2 * deal + again)):
                rest = iter(Random(seed).sample(PACK[4:], 16))
                board(log, [card if card[0] == "A" else next(rest) for card in even], dice=dice, tags=[tag])
    log.catch_up()
    again, new = (log.rows(f"aces/strength?player=Ana&tag={tag}")[0] for tag in ("again", "new"))
    assert again["strength"] == pytest.approx(new["strength"])
    # The pairs' difference has a variance of 1 ÷ (24 · 2/3 · 1/3), less the prior's pull, and Ana's is a quarter of it.
    # With half as many deals, the games' share of her variance doubles.
    again, new = (((row["high"] - row["strength"]) / 1.959964) ** 2 for row in (again, new))
    assert again - new == pytest.approx(9 / 48 / 4, rel=0.12)
