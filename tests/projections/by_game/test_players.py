import csv
import io
from math import hypot

import pytest
from msgspec.structs import replace

from domain.match import commands
from projections.lake.caps import Caps, PastCap
from projections.stats import ratings
from projections.stats.question import BadQuestion
from service.access.callers import ADMIN_APP
from tests.support.cards import starter_set

BOARD = "immunity/leaderboard"


def beats(log, winner, loser, times=1, **more):
    for _ in range(times):
        log.start("immunity", [winner, loser], **more).play(1).command(commands.Resign(), seat=1)


def test_one_win_moves_two_newcomers_as_weng_and_lin_work_it_out(log):
    beats(log, "Ana", "Bo")
    log.catch_up()
    variance = (25 / 3) ** 2 + (25 / 300) ** 2
    gain = variance / (2 * variance + 2 * (25 / 6) ** 2) ** 0.5 / 2
    ana, bo = log.rows(BOARD)
    assert (ana["player"], ana["player_name"], ana["rank"], bo["rank"]) == ("Ana", "Ana Smith", 1, 2)
    assert (ana["rating"], bo["rating"]) == pytest.approx((25 + gain, 25 - gain))
    assert (ana["sigma"] < 25 / 3, ana["low"], ana["high"], bool(ana["reason"])) == (True, None, None, True)


def test_a_league_is_filtered_grouped_and_compared(log):
    beats(log, "Bo", "Cy", 11, tags=["spring"])
    beats(log, "Ana", "Bo", 10, tags=["autumn"])
    beats(log, "Bo", "Ana", 2, tags=["autumn"])
    log.catch_up()
    ana, bo, cy = log.rows(BOARD)
    assert [row["player"] for row in (ana, bo, cy)] == ["Ana", "Bo", "Cy"]
    assert (ana["high"] - ana["rating"], ana["reason"]) == (pytest.approx(1.959964 * ana["sigma"]), None)
    assert log.rows(f"{BOARD}?player=Cy&player=Ana&by=player") == [ana, cy]  # Bo's other games still count
    assert log.rows(f"{BOARD}?player=nobody") == log.rows(f"{BOARD}?tag=winter") == []
    by_tag = [(row["tag"], row["player"], row["rank"], row["games"]) for row in log.rows(f"{BOARD}?by=tag")]
    assert by_tag == [
        ("autumn", "Ana", 1, 12),
        ("autumn", "Bo", 2, 12),
        ("spring", "Bo", 1, 11),
        ("spring", "Cy", 2, 11),
    ]

    [gap] = log.rows(f"{BOARD}?by=player&compare=Ana,Cy")
    assert gap["difference"] == pytest.approx(ana["rating"] - cy["rating"])
    assert gap["high"] - gap["difference"] == pytest.approx(1.959964 * hypot(ana["sigma"], cy["sigma"]))
    with pytest.raises(BadQuestion, match="one board"):
        log.ask(f"{BOARD}?by=tag&compare=spring,autumn")

    [pair] = log.rows("immunity/head-to-head?player=Bo&opponent=Ana")
    assert (pair["ahead"], pair["behind"], pair["low"] < 2 / 12 < pair["high"]) == (2, 10, True)
    assert log.rows("immunity/head-to-head?opponent=nobody") == []
    [against_bo] = log.rows("immunity/head-to-head?by=player&compare=Ana,Cy")
    assert (against_bo["opponent"], against_bo["difference"]) == ("Bo", pytest.approx(10 / 12))

    page = log.rows("immunity/player-history?player=Ana&limit=2&offset=1")
    assert [(row["game_id"], row["place"]) for row in page] == [(log.games[-2].id, 2), (log.games[-3].id, 1)]


def test_apps_and_games_with_bots_have_boards_of_their_own(log):
    one, two = (f"{digit * 8}-1111-4111-8111-111111111111" for digit in "12")
    beats(log, "Ana", "Bo", app=one)
    beats(log, "Bo", "Ana", app=two)
    log.short_game(["Ana", "Robot"], bots=[None, "greedy"], app=one)
    log.catch_up()
    people = log.rows(f"{BOARD}?simulated=false")
    assert [(row["app"], row["player"], row["rank"], row["games"]) for row in people] == [
        (one, "Ana", 1, 1),
        (one, "Bo", 2, 1),
        (two, "Bo", 1, 1),
        (two, "Ana", 2, 1),
    ]
    assert len({row["player_key"] for row in people}) == 4
    assert log.rows(BOARD, two) == people[2:]
    assert log.rows(f"{BOARD}?player={people[0]['player_key']}", two) == []
    assert [(row["simulated"], row["player"]) for row in log.rows(f"{BOARD}?bot=greedy")] == [(True, "Robot")]
    assert [row["games"] for row in log.rows("immunity/head-to-head?player=Ana&opponent=Bo")] == [1, 1]


def test_a_team_rises_and_falls_together_and_a_seat_that_left_shares_no_win(log):
    won = log.start("immunomon", 3, options={"difficulty": "easy"}).command(commands.Resign(), seat=2)
    assert won.play(bot="greedy").save().match.state.winners == (0, 1)
    lost = log.start("immunomon", ["Di", "Ed"], options={"difficulty": "easy"}).play(1)
    lost.command(commands.Resign(), seat=0).command(commands.Resign(), seat=1)
    log.catch_up()
    rating = {row["player"]: row["rating"] for row in log.rows("immunomon/leaderboard")}
    assert rating["Ana"] == rating["Bo"] > rating["Cy"] == 25 > rating["Di"] == rating["Ed"]


def test_names_are_safe_in_a_spreadsheet(log):
    beats(log, "=cmd()", "@Bo")
    log.catch_up()
    for path in ("leaderboard", "head-to-head", "player-history"):
        rows = list(csv.DictReader(io.StringIO(log.ask(f"immunity/{path}").rendered("csv").decode("utf-8-sig"))))
        cells = [cell for row in rows for name, cell in row.items() if name.startswith(("player", "opponent"))]
        assert {"'=cmd()", "'@Bo Smith"} <= set(cells)
        assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_the_time_cap_stops_the_rating_itself(log, monkeypatch):
    """A few games stand in for very many: their rows repeat, for far longer than any test could wait."""
    beats(log, "Ana", "Bo")
    log.catch_up()
    rate, rated = ratings.leaderboard, []

    def endless(duck, query, *picks):
        duck.execute(f"CREATE TABLE one_game AS SELECT list(seat) AS seats FROM ({query}\n) seat")
        rated.append(True)
        repeated = "SELECT unnest((SELECT seats FROM one_game), recursive := true) FROM range(10000000000)"
        return rate(duck, repeated, *picks)

    monkeypatch.setattr(ratings, "leaderboard", endless)
    for timeout_s in (0.5, 2, 8, 32):  # until the cap is long enough, on a busy machine, for the rating to begin
        with pytest.raises(PastCap, match="query_timeout"):
            log.ask(BOARD, caps=Caps(timeout_s=timeout_s, threads=1))
        if rated:
            break
    assert rated


def test_no_shows_move_no_board_and_favour_no_seat(log):
    beats(log, "Ana", "Bo", 2)
    for _ in range(3):
        log.start("immunity", ["Bo", "Ana"]).command(commands.Forfeit(1))
    log.catch_up()
    for name in ("strength", "leaderboard", "head-to-head", "seat-advantage", "turn-order"):
        answer = log.ask(f"immunity/{name}")
        assert (answer.games, answer.excluded["games_with_no_move"], set(answer.rows["games"])) == (2, 3, {2}), name
    assert log.rows("immunity/strength")[0]["player"] == "Ana"
    assert log.ask("immunity/endings").games == log.ask("immunity/player-history").games == 5


def test_card_sets_can_be_pooled_and_an_analyst_is_told_of_private_games(log):
    other = replace(starter_set("immunowars"), name="other")
    for card_set in (None, None, other):
        log.start("immunowars", card_set=card_set).play(1).command(commands.Resign(), seat=1)
    log.catch_up()
    for name in ("strength", "leaderboard", "head-to-head"):
        assert sorted(row["games"] for row in log.rows(f"immunowars/{name}?player=Ana")) == [1, 2]
        [pooled] = log.rows(f"immunowars/{name}?player=Ana&pool=card_sets")
        assert (pooled["games"], pooled["ruleset"]) == (3, "v2")
    assert "private_games" not in log.ask("immunowars/strength").excluded

    log.connection.execute("UPDATE card_sets SET private = true, app = %s WHERE name = 'other'", [ADMIN_APP])
    answers = [log.ask(f"immunowars/strength{query}") for query in ("", "?player_count=3")]
    assert [(each.games, each.excluded["private_games"]) for each in answers] == [(2, 1), (0, 1)]
    assert "private_games" not in log.ask(BOARD).excluded
